package holds

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// WantsTaint reports whether ordinary pods must be kept off a node. bench may be nil.
func WantsTaint(pool *placement.Pool, node *corev1.Node, bench *v1alpha1.BenchNode, now time.Time) bool {
	tainted := placement.IsReserved(node)
	_, inPool := node.Labels[v1alpha1.LabelPool]
	if !inPool && !tainted {
		return false
	}
	if bench != nil && bench.Spec.Hold != nil {
		return !benchnode.Restored(bench, now)
	}
	// If a BenchNode was removed by force, the taint is all that keeps the node for the pod on it.
	return tainted && hasBenchmarkPod(pool, node.Name)
}

func hasBenchmarkPod(pool *placement.Pool, node string) bool {
	for _, group := range pool.Groups {
		for _, member := range group.Pods {
			if member.Node == node {
				return true
			}
		}
	}
	return false
}
