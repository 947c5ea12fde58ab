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
	status := trial.Status
	// If the server has failed, its log says more than the workload's. The tail is then the server's too.
	ofServer := p.Server || status.Reason == v1alpha1.ReasonServerFailed
	var printedMain, printedOthers bool
	if ofServer {
		printedMain = p.printArchived(ctx, trial, status.ServerLog, "the archived logs of the server")
	} else {
		printedMain = p.printArchived(ctx, trial, status.Log, "the archived log")
		printedOthers = p.printArchived(ctx, trial, status.OtherLogs, "the archived logs of the other containers")
	}
	hasResultLog := slices.ContainsFunc(status.Containers, func(c v1alpha1.ContainerRecord) bool { return c.Counted })
	if printedMain || printedOthers && !hasResultLog {
		return
	}
	tail := status.LogTail
	if p.Server {
		tail = status.ServerLogTail
	}
	if tail == "" && status.Outcome != v1alpha1.OutcomeFailed {
		p.notKept++
		return
	}
	_ = p.out.copy(titleOf(trial, "the end of the log"), strings.NewReader(tail)) // A string can be read.
}

// printArchived reports whether it has printed the log at the URL, which may be empty.
func (p *printer) printArchived(ctx context.Context, trial *v1alpha1.Trial, url, source string) bool {
	if url == "" {
		return false
	}
	log, err := p.archive.Fetch(ctx, url)
	if err == nil {
		defer log.Close()
		err = p.out.copy(titleOf(trial, source), log)
	}
	if err != nil {
		p.Warn(fmt.Sprintf("trial %s: %v", trial.Name, err))
	}
	return err == nil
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
