package triallogs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// printKept prints what is left of the logs of a trial that has ended.
func (p *printer) printKept(ctx context.Context, trial *v1alpha1.Trial) {
	if p.printed.Has(trial.UID) {
		return
	}
	p.printed.Insert(trial.UID)
	tail := trial.Status.LogTail
	if p.Server {
		tail = trial.Status.ServerLogTail
	}
	// If the server has failed, the tail is the server's, and says more than the workload's log.
	isArchived := !p.Server && trial.Status.Log != "" && trial.Status.Reason != v1alpha1.ReasonServerFailed
	if isArchived {
		err := p.printArchived(ctx, trial)
		if err == nil {
			return
		}
		p.Warn(fmt.Sprintf("trial %s: %v", trial.Name, err))
	}
	if tail == "" && trial.Status.Outcome != v1alpha1.OutcomeFailed {
		p.notKept++
		return
	}
	_ = p.out.copy(titleOf(trial, "the end of the log"), strings.NewReader(tail)) // A string can be read.
}

func (p *printer) printArchived(ctx context.Context, trial *v1alpha1.Trial) error {
	log, err := p.archive.Fetch(ctx, trial.Status.Log)
	if err != nil {
		return err
	}
	defer log.Close()
	return p.out.copy(titleOf(trial, "the archived log"), log)
}

// printLive prints the log of each container of a running trial that has started since the last call.
func (p *printer) printLive(ctx context.Context, trial *v1alpha1.Trial) error {
	pods, err := p.pods.List(ctx, metav1.ListOptions{LabelSelector: v1alpha1.LabelTrial + "=" + trial.Name})
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		if isServer := pod.Labels[v1alpha1.LabelRole] == plan.ServerRole; isServer != p.Server {
			continue
		}
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			key := string(pod.UID) + "/" + container.Name
			if container.State.Waiting != nil || p.followed.Has(key) {
				continue
			}
			p.followed.Insert(key)
			p.printed.Insert(trial.UID)
			p.following.Go(func() { p.printContainer(ctx, trial, pod.Name, container.Name) })
			if !p.Follow {
				p.following.Wait()
			}
		}
	}
	return nil
}

func (p *printer) printContainer(ctx context.Context, trial *v1alpha1.Trial, pod, container string) {
	title := titleOf(trial, pod+"/"+container)
	log, err := p.pods.GetLogs(pod, &corev1.PodLogOptions{Container: container, Follow: p.Follow}).Stream(ctx)
	if err == nil {
		defer log.Close()
		err = p.out.copy(title, log)
	}
	if err != nil && ctx.Err() == nil {
		p.Warn(fmt.Sprintf("pod %s: %v", pod, err))
	}
}

func titleOf(trial *v1alpha1.Trial, source string) string {
	spec, status := trial.Spec, trial.Status
	title := fmt.Sprintf("%s: %s, block %d", trial.Name, spec.Variant, spec.Block)
	if spec.Purpose != v1alpha1.PurposeMeasure {
		title += ", " + string(spec.Purpose)
	}
	if status.Outcome != "" && status.Outcome != v1alpha1.OutcomeSucceeded {
		title += fmt.Sprintf(", %s (%s)", status.Outcome, status.Message)
	}
	return title + ": " + source
}
