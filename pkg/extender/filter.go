package extender

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"

	"github.com/quietbench/quietbench/internal/pool/marking"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// filter passes every node for an ordinary pod. It answers with names or with whole nodes, as it was asked.
func (e *extender) filter(_ context.Context, args *nodeArgs) (filterResult, error) {
	var result filterResult
	names, err := args.names()
	if err != nil {
		return result, err
	}
	if marking.AsksForExtender(args.Pod) {
		err := e.evaluate(args.Pod, func(evaluator *placement.Evaluator) {
			names, result.FailedAndUnresolvableNodes = evaluator.FilterAll(names)
		})
		if err != nil {
			result.Error = withoutPercentSigns(err.Error())
			return result, nil
		}
		e.metrics.countRefusals(result.FailedAndUnresolvableNodes)
	}
	if args.NodeNames != nil {
		result.NodeNames = &names
		return result, nil
	}
	passed := sets.New(names...)
	refused := func(node corev1.Node) bool { return !passed.Has(node.Name) }
	result.Nodes = &corev1.NodeList{Items: slices.DeleteFunc(args.Nodes.Items, refused)}
	return result, nil
}

// prioritize gives every node 0 for an ordinary pod.
func (e *extender) prioritize(_ context.Context, args *nodeArgs) (extenderv1.HostPriorityList, error) {
	names, err := args.names()
	if err != nil {
		return nil, err
	}
	priorities := make(extenderv1.HostPriorityList, len(names))
	for i, name := range names {
		priorities[i].Host = name
	}
	if !marking.AsksForExtender(args.Pod) {
		return priorities, nil
	}
	err = e.evaluate(args.Pod, func(evaluator *placement.Evaluator) {
		for i, score := range evaluator.Scores(names) {
			priorities[i].Score = score
		}
	})
	return priorities, err
}

// evaluate calls use with an Evaluator for the pod, under the cache's read lock. It makes no request.
func (e *extender) evaluate(pod *corev1.Pod, use func(*placement.Evaluator)) error {
	if err := e.checkReady(); err != nil {
		return err
	}
	wanted, err := e.placementOf(pod)
	if err != nil {
		return err
	}
	e.cache.Read(func(pool *placement.Pool) {
		var request *placement.Request
		request, err = placement.NewRequest(pod, wanted, pool.Catalog)
		if err == nil {
			use(placement.NewEvaluator(pool, request, e.clock.Now()))
		}
	})
	return err
}

// placementOf returns the placement in a benchmark pod's annotation. The result is shared, and must not be changed.
func (e *extender) placementOf(pod *corev1.Pod) (v1alpha1.Placement, error) {
	if !placement.IsBenchmark(pod) {
		return v1alpha1.Placement{}, placement.ErrNotBenchmark
	}
	text := pod.Annotations[v1alpha1.AnnotationPlacement]
	if known, ok := e.placements.Get(text); ok {
		return known.(v1alpha1.Placement), nil
	}
	wanted, err := placement.ParseAnnotation(pod.Annotations)
	if err != nil {
		return v1alpha1.Placement{}, err
	}
	// A text with YAML anchors is not kept, since it can expand to a placement of any size.
	if !strings.Contains(text, "&") {
		e.placements.Add(text, wanted)
	}
	return wanted, nil
}
