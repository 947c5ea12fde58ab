package extender

import (
	"context"
	"maps"

	extenderv1 "k8s.io/kube-scheduler/extender/v1"

	"github.com/quietbench/quietbench/internal/pool/marking"
)

// preempt leaves a benchmark pod no node to preempt on. Without it the
// scheduler evicts pods from full nodes that the filter then refuses.
func (*extender) preempt(
	_ context.Context, args *extenderv1.ExtenderPreemptionArgs,
) (*extenderv1.ExtenderPreemptionResult, error) {
	if args.Pod == nil {
		return nil, errNoPod
	}
	candidates := map[string]*extenderv1.MetaVictims{}
	if !marking.AsksForExtender(args.Pod) {
		maps.Copy(candidates, args.NodeNameToMetaVictims)
		for node, victims := range args.NodeNameToVictims {
			candidates[node] = toMetaVictims(victims)
		}
	}
	return &extenderv1.ExtenderPreemptionResult{NodeNameToMetaVictims: candidates}, nil
}

func toMetaVictims(victims *extenderv1.Victims) *extenderv1.MetaVictims {
	if victims == nil {
		return nil
	}
	meta := &extenderv1.MetaVictims{NumPDBViolations: victims.NumPDBViolations}
	for _, pod := range victims.Pods {
		if pod != nil {
			meta.Pods = append(meta.Pods, &extenderv1.MetaPod{UID: string(pod.UID)})
		}
	}
	return meta
}
