package planner

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// observe gathers what belongs to a trial, from the cache or from the API server.
func (p *planner) observe(
	ctx context.Context, reader client.Reader, trial *v1alpha1.Trial, current *plan.Plan,
) (*outcome.Observation, error) {
	observed := &outcome.Observation{Trial: trial, Plan: current, Now: p.clock.Now()}
	var err error
	if observed.Workload, err = findWorkload(ctx, reader, trial, current.Kind.GVK); err != nil {
		return nil, err
	}
	if observed.Pods, observed.Copies, err = p.podsOf(ctx, reader, trial); err != nil {
		return nil, err
	}
	observed.Warnings = p.warnings.about(observed)
	for _, name := range nodeNamesOf(observed.Pods) {
		node := outcome.Node{Name: name}
		if node.Bench, err = kube.Find[v1alpha1.BenchNode](ctx, reader, client.ObjectKey{Name: name}); err != nil {
			return nil, err
		}
		if node.Object, err = p.findNode(ctx, reader, name); err != nil {
			return nil, err
		}
		observed.Nodes = append(observed.Nodes, node)
	}
	return observed, nil
}

// nodeNamesOf returns the sorted names of the nodes that the pods are bound to.
func nodeNamesOf(pods []*corev1.Pod) []string {
	var names []string
	for _, pod := range pods {
		if pod.Spec.NodeName != "" {
			names = append(names, pod.Spec.NodeName)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// findNode returns nil for a node that is gone. Nodes are cached in the pool, not in the manager's cache.
func (p *planner) findNode(ctx context.Context, reader client.Reader, name string) (*corev1.Node, error) {
	if reader == p.apiReader {
		return kube.Find[corev1.Node](ctx, reader, client.ObjectKey{Name: name})
	}
	var node *corev1.Node
	p.pool.Read(func(pool *placement.Pool) {
		if known := pool.Nodes[name]; known != nil {
			node = known.Node
		}
	})
	return node, nil
}

// findWorkload returns nil if the Trial has none. It ignores one that a deleted Trial of the same name has left.
func findWorkload(
	ctx context.Context, reader client.Reader, trial *v1alpha1.Trial, kind schema.GroupVersionKind,
) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	if err := reader.Get(ctx, client.ObjectKeyFromObject(trial), object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	if !metav1.IsControlledBy(object, trial) {
		return nil, nil
	}
	return object, nil
}
