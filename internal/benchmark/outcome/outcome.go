// Package outcome decides from a trial's objects whether it has ended, and
// whether its metrics count. It is pure: the planner fetches the objects and
// writes the status.
package outcome

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// podCreationTimeout is how long a workload's controller may take to make a pod, and how long a Blocker may last.
	podCreationTimeout = 5 * time.Minute
	// containerStartTimeout is how long a container may fail to be pulled or configured.
	containerStartTimeout = time.Minute
)

// Observation is a Trial and the objects that belong to it, at one moment.
type Observation struct {
	Trial *v1alpha1.Trial
	Plan  *plan.Plan
	// Workload is nil before it is made, and after it is deleted.
	Workload *unstructured.Unstructured
	// Pods are the workload's and the server, in name order.
	Pods []*corev1.Pod
	// Copies have the trial's label, and do not belong to its workload.
	Copies []*corev1.Pod
	// Nodes has those that the pods were bound to, in name order.
	Nodes []Node
	// Warnings are the Events of that type about the workload, what it has made, and the pods.
	Warnings []Warning
	Now      time.Time
	// Measured has what was measured around a run that is no pod, its duration first.
	Measured []v1alpha1.Metric
	// Blocker is what keeps the trial from starting now. If it lasts, the trial ends with it.
	Blocker *Termination
}

// Node is a node that a pod was bound to. Either object is nil if it is gone.
type Node struct {
	Name   string
	Object *corev1.Node
	Bench  *v1alpha1.BenchNode
}

// Termination says how a trial ended, and why.
type Termination struct {
	Outcome         v1alpha1.Outcome
	Reason, Message string
	// patience is how long a Blocker may last, if that is not the usual time.
	patience time.Duration
	// ruledOut names the nodes that the next trial should avoid.
	ruledOut []string
}

// IsSetup reports whether the trial is one whose log and noise do not matter.
func (o *Observation) IsSetup() bool { return o.Trial.Spec.Purpose == v1alpha1.PurposeSetup }

// Server returns the server's pod, or nil if the trial has none or it has not been created.
func (o *Observation) Server() *corev1.Pod {
	if i := slices.IndexFunc(o.Pods, isServer); i >= 0 {
		return o.Pods[i]
	}
	return nil
}

func isServer(pod *corev1.Pod) bool { return pod.Labels[v1alpha1.LabelRole] == plan.ServerRole }

// ServerAddress returns the server's IP address, or "" until it is ready.
func (o *Observation) ServerAddress() string {
	if server := o.Server(); server != nil && condition(server, corev1.PodReady).Status == corev1.ConditionTrue {
		return server.Status.PodIP
	}
	return ""
}

func condition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}

// workloadPods returns the pods other than the server.
func (o *Observation) workloadPods() []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(o.Pods), isServer)
}
