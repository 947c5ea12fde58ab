package outcome

import (
	"fmt"
	"time"

	"github.com/quietbench/quietbench/internal/benchmark/workload"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// labelKueueQueue names a workload's LocalQueue. Kueue sets it by itself where one is called "default".
const labelKueueQueue = "kueue.x-k8s.io/queue-name"

// queueMessage says what a queue holds back, or is "" if none holds back the trial.
func (o *Observation) queueMessage() string {
	for _, pod := range o.workloadPods() {
		if pod.Spec.NodeName != "" {
			return ""
		}
	}
	if o.Workload != nil && workload.IsSuspended(o.Workload) {
		kind := o.Plan.Kind.GVK.Kind
		if queue := o.Workload.GetLabels()[labelKueueQueue]; queue != "" {
			return fmt.Sprintf("the %s waits in the queue %s: see kubectl describe workloads", kind, queue)
		}
		return fmt.Sprintf("the %s is suspended, and waits for a queue to admit it", kind)
	}
	for _, pod := range o.Pods {
		for _, gate := range pod.Spec.SchedulingGates {
			// At quietbench's own gate a pod waits for a held node, as it would without the gate.
			if gate.Name != v1alpha1.GateQueue {
				return fmt.Sprintf("pod %s waits at the scheduling gate %s", pod.Name, gate.Name)
			}
		}
	}
	return ""
}

// OnlyWaitsItsTurn reports whether the trial waits for a node or a queue, with no time limit running.
// What ends such a wait is a change to one of its objects, or an Event.
func (o *Observation) OnlyWaitsItsTurn() bool {
	if o.Blocker != nil || o.Trial.Status.StartTime != nil || o.Termination() != nil {
		return false
	}
	if o.Workload == nil {
		return o.Server() != nil
	}
	return len(o.workloadPods()) > 0 || o.queueMessage() != ""
}

func (o *Observation) wasQueued() bool { return o.Trial.Status.Reason == v1alpha1.ReasonQueued }

// activeSince returns the time since start or, if that is later, since the trial left its queue.
func (o *Observation) activeSince(start time.Time) time.Duration {
	if o.wasQueued() || o.queueMessage() != "" {
		return 0
	}
	if admitted := o.Trial.Status.AdmissionTime; admitted != nil && admitted.After(start) {
		start = admitted.Time
	}
	return o.Now.Sub(start)
}
