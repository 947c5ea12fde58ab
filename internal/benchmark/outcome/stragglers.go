package outcome

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/benchmark/workload"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// stragglerTimeout is how long a workload that has succeeded waits for the next of its pods to end. Some never do.
const stragglerTimeout = time.Minute

// success ends a trial whose workload has succeeded. It returns nil while more logs may become whole.
func (o *Observation) success() *Termination {
	logs := o.Logs()
	if len(logs) == 0 {
		return Failed(v1alpha1.ReasonLogUnavailable, "the workload ended with no pod left whose log counts")
	}
	stragglers := o.stragglers()
	if len(stragglers) == 0 {
		return &Termination{Outcome: v1alpha1.OutcomeSucceeded}
	}
	last := slices.MaxFunc(logs, func(a, b LogSource) int { return a.Finished.Compare(b.Finished) })
	if o.Now.Sub(last.Finished) <= stragglerTimeout {
		return nil
	}
	return &Termination{
		Outcome: v1alpha1.OutcomeSucceeded,
		Reason:  v1alpha1.ReasonLogsLeftOut,
		Message: fmt.Sprintf("these pods still ran %s after the others, and their logs do not count: %s",
			stragglerTimeout, strings.Join(stragglers, ", ")),
	}
}

// mayHaveStragglers reports whether the workload has succeeded by one pod, as a PyTorchJob does by its master.
func (o *Observation) mayHaveStragglers() bool {
	if o.Workload == nil || !workload.LeavesPodsRunning(o.Workload) {
		return false
	}
	state, _ := o.Plan.Kind.StateOf(o.Workload)
	return state == workload.Succeeded
}

// stragglers names the pods whose logs would count, and that have outlasted their workload.
func (o *Observation) stragglers() []string {
	if !o.mayHaveStragglers() {
		return nil
	}
	var names []string
	for _, pod := range o.workloadPods() {
		main := o.resultContainer(pod)
		unstarted := len(pod.Status.ContainerStatuses) == 0 && o.Plan.Kind.CountsLogOf(pod)
		if unstarted || (main != nil && main.State.Terminated == nil) {
			names = append(names, pod.Name)
		}
	}
	return names
}

// hasFailedResult reports whether a pod whose log counts has failed. A workload can succeed all the
// same: by another pod, or by a retry that its kind has no field to turn off, as a TrainJob has not.
func (o *Observation) hasFailedResult() bool {
	return slices.ContainsFunc(o.Pods, func(pod *corev1.Pod) bool {
		main := o.resultContainer(pod)
		if main == nil || pod.DeletionTimestamp != nil {
			return false
		}
		ended := main.State.Terminated
		return ended != nil && ended.ExitCode != 0
	})
}
