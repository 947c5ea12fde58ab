package extender

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/pool/holds"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// autoscalerAnnotations keep cluster-autoscaler and Karpenter from removing a held node.
var autoscalerAnnotations = []string{
	"cluster-autoscaler.kubernetes.io/scale-down-disabled",
	"karpenter.sh/do-not-disrupt",
}

// annotationAdded lists those of autoscalerAnnotations that we added, so that an administrator's own stay.
const annotationAdded = "quietbench.dev/added-annotations"

// syncTaint makes a node's taint agree with its hold, and returns both as it
// read them; either is nil if it does not exist. The node is read first and
// written by compare-and-swap, so a slow replica cannot undo a newer decision.
func (e *extender) syncTaint(ctx context.Context, name string) (*corev1.Node, *v1alpha1.BenchNode, error) {
	var node *corev1.Node
	var bench *v1alpha1.BenchNode
	err := retry.RetryOnConflict(conflictBackoff, func() (err error) {
		node, err = kube.Find[corev1.Node](ctx, e.client, client.ObjectKey{Name: name})
		if err != nil {
			return err
		}
		bench, err = kube.Find[v1alpha1.BenchNode](ctx, e.client, client.ObjectKey{Name: name})
		if err != nil {
			return err
		}
		if node == nil {
			return nil
		}
		return e.patchTaint(ctx, node, bench)
	})
	return node, bench, err
}

func (e *extender) patchTaint(ctx context.Context, node *corev1.Node, bench *v1alpha1.BenchNode) error {
	var wanted bool
	e.cache.Read(func(pool *placement.Pool) { wanted = holds.WantsTaint(pool, node, bench, e.clock.Now()) })
	before := node.DeepCopy()
	if wanted {
		markReserved(node)
	} else {
		unmarkReserved(node)
	}
	if equality.Semantic.DeepEqual(before, node) {
		return nil
	}
	return e.client.Patch(ctx, node, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// markReserved adds the taint and the autoscalers' annotations.
func markReserved(node *corev1.Node) {
	if !placement.IsReserved(node) {
		taint := corev1.Taint{Key: v1alpha1.TaintReserved, Effect: corev1.TaintEffectNoSchedule}
		node.Spec.Taints = append(node.Spec.Taints, taint)
	}
	added := strings.Fields(node.Annotations[annotationAdded])
	for _, key := range autoscalerAnnotations {
		if !metav1.HasAnnotation(node.ObjectMeta, key) {
			added = append(added, key)
			metav1.SetMetaDataAnnotation(&node.ObjectMeta, key, "true")
			metav1.SetMetaDataAnnotation(&node.ObjectMeta, annotationAdded, strings.Join(added, " "))
		}
	}
}

// unmarkReserved removes what markReserved added.
func unmarkReserved(node *corev1.Node) {
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, placement.IsReservation)
	added := strings.Fields(node.Annotations[annotationAdded])
	for _, key := range autoscalerAnnotations {
		if slices.Contains(added, key) {
			delete(node.Annotations, key)
		}
	}
	delete(node.Annotations, annotationAdded)
}
