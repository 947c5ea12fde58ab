package extender

import (
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"

	"github.com/quietbench/quietbench/internal/pool/marking"
	"github.com/quietbench/quietbench/internal/pool/placement"
)

func (e *extender) filter(_ context.Context, args *offer) (result filterResult, err error) {
	names, err := args.names()
	if err != nil {
		return result, err
	}
	if marking.AsksForExtender(args.Pod) {
		if err := e.judge(args.Pod, func(judge *placement.Evaluator) { names, result.FailedAndUnresolvableNodes = judge.FilterAll(names) }); err != nil {
			result.Error = readable(err.Error())
			return result, nil
		}
		e.metrics.countRefusals(result.FailedAndUnresolvableNodes)
	}
	if args.NodeNames != nil {
		result.NodeNames = &names
		return result, nil
	}
	passed := sets.New(names...)
	result.Nodes = &corev1.NodeList{Items: slices.DeleteFunc(args.Nodes.Items, func(n corev1.Node) bool { return !passed.Has(n.Name) })}
	return result, nil
}

func (e *extender) prioritize(_ context.Context, args *offer) (extenderv1.HostPriorityList, error) {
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
	return priorities, e.judge(args.Pod, func(judge *placement.Evaluator) {
		for i, score := range judge.Scores(names) {
			priorities[i].Score = score
		}
	})
}

// preempt leaves a benchmark pod no node to preempt on. Without it the
// scheduler evicts pods from full nodes that the filter then refuses.
func (*extender) preempt(_ context.Context, args *extenderv1.ExtenderPreemptionArgs) (*extenderv1.ExtenderPreemptionResult, error) {
	if args.Pod == nil {
		return nil, errNoPod
	}
	kept := map[string]*extenderv1.MetaVictims{}
	if !marking.AsksForExtender(args.Pod) {
		maps.Copy(kept, args.NodeNameToMetaVictims)
		for node, victims := range args.NodeNameToVictims {
			kept[node] = identify(victims)
		}
	}
	return &extenderv1.ExtenderPreemptionResult{NodeNameToMetaVictims: kept}, nil
}

func identify(victims *extenderv1.Victims) *extenderv1.MetaVictims {
	if victims == nil {
		return nil
	}
	identified := &extenderv1.MetaVictims{NumPDBViolations: victims.NumPDBViolations}
	for _, pod := range victims.Pods {
		if pod != nil {
			identified.Pods = append(identified.Pods, &extenderv1.MetaPod{UID: string(pod.UID)})
		}
	}
	return identified
}

// judge calls decide with the pod's judge, from memory alone.
func (e *extender) judge(pod *corev1.Pod, decide func(*placement.Evaluator)) error {
	err := e.ready()
	if err != nil {
		return err
	}
	e.inventory.Read(func(pool *placement.Pool) {
		var request *placement.Request
		if request, err = placement.ParseRequest(pod, pool.Catalog); err == nil {
			decide(placement.NewEvaluator(pool, request, time.Now()))
		}
	})
	return err
}
