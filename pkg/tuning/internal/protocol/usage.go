package protocol

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/quietbench/quietbench/internal/node/usage"
	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func describeForUsage(pod *corev1.Pod) usage.Pod {
	described := usage.Pod{
		Containers:  len(pod.Spec.InitContainers) + len(pod.Spec.Containers),
		HostNetwork: pod.Spec.HostNetwork,
		IsServer:    pod.Labels[v1alpha1.LabelRole] == benchnode.ServerRole,
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady {
			described.IsReady = condition.Status == corev1.ConditionTrue
		}
	}
	return described
}

// followUsage has the pods of a run that is underway recorded, and no others.
func (p *Protocol) followUsage() {
	if p.Usage == nil {
		return
	}
	pods := map[types.UID]usage.Pod{}
	if p.run != nil && p.underway() {
		for uid, pod := range p.Pods.snapshot() {
			if p.held.Has(uid) && pod.runID == p.run.ID {
				pods[uid] = pod.usage
			}
		}
	}
	p.Usage.Follow(pods)
}

func (p *Protocol) reportUsage() {
	if p.Usage != nil {
		p.Status.Run.Usage, p.Status.Run.UsageOmitted = p.Usage.Report()
	}
}
