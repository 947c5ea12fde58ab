package extender

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"

	"github.com/quietbench/quietbench/internal/placement"
)

var errNoPod = errors.New("it has no Pod")

func (e *extender) filter(_ context.Context, args *extenderv1.ExtenderArgs) (*extenderv1.ExtenderFilterResult, error) {
	names, err := offered(args)
	if err != nil {
		return nil, err
	}
	if !placement.AsksForExtender(args.Pod) {
		return &extenderv1.ExtenderFilterResult{Nodes: args.Nodes, NodeNames: args.NodeNames}, nil
	}
	// Every refusal is unresolvable, so that the scheduler evicts nobody for a benchmark.
	refused := make(extenderv1.FailedNodesMap, len(names)/2)
	counts := map[string]int{}
	err = e.judge(args.Pod, func(judge *placement.Judge) {
		names = slices.DeleteFunc(names, func(name string) bool {
			refusal := judge.Filter(name)
			if refusal.Refused() {
				refused[name] = readable(refusal.Text)
				counts[refusal.Code]++
			}
			return refusal.Refused()
		})
	})
	if err != nil {
		return &extenderv1.ExtenderFilterResult{Error: readable(err.Error())}, nil
	}
	e.metrics.countRefusals(counts)
	result := &extenderv1.ExtenderFilterResult{FailedAndUnresolvableNodes: refused}
	if args.NodeNames != nil {
		result.NodeNames = &names
		return result, nil
	}
	result.Nodes = &corev1.NodeList{Items: slices.DeleteFunc(args.Nodes.Items, func(n corev1.Node) bool { return refused[n.Name] != "" })}
	return result, nil
}

func (e *extender) prioritize(_ context.Context, args *extenderv1.ExtenderArgs) (extenderv1.HostPriorityList, error) {
	names, err := offered(args)
	if err != nil {
		return nil, err
	}
	scores := make([]int64, len(names))
	if placement.AsksForExtender(args.Pod) {
		if err := e.judge(args.Pod, func(judge *placement.Judge) { scores = judge.Scores(names) }); err != nil {
			return nil, err
		}
	}
	priorities := make(extenderv1.HostPriorityList, len(names))
	for i, name := range names {
		priorities[i] = extenderv1.HostPriority{Host: name, Score: scores[i]}
	}
	return priorities, nil
}

// preempt leaves a benchmark pod no node to preempt on. Without it the
// scheduler evicts pods from full nodes that the filter then refuses.
func (*extender) preempt(_ context.Context, args *extenderv1.ExtenderPreemptionArgs) (*extenderv1.ExtenderPreemptionResult, error) {
	if args.Pod == nil {
		return nil, errNoPod
	}
	kept := map[string]*extenderv1.MetaVictims{}
	if !placement.AsksForExtender(args.Pod) {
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
func (e *extender) judge(pod *corev1.Pod, decide func(*placement.Judge)) error {
	err := e.ready()
	if err != nil {
		return err
	}
	e.inventory.Read(func(pool *placement.Pool) {
		var request *placement.Request
		if request, err = placement.NewRequest(pod, pool.Catalog); err == nil {
			decide(pool.Judge(request, time.Now()))
		}
	})
	return err
}

// offered returns the nodes' names, whether the scheduler sent names or whole nodes.
func offered(args *extenderv1.ExtenderArgs) ([]string, error) {
	switch {
	case args.Pod == nil:
		return nil, errNoPod
	case args.NodeNames != nil:
		return *args.NodeNames, nil
	case args.Nodes == nil:
		return nil, errors.New("it has neither Nodes nor NodeNames")
	}
	names := make([]string, len(args.Nodes.Items))
	for i := range names {
		names[i] = args.Nodes.Items[i].Name
	}
	return names, nil
}

// readable keeps a message whole: the scheduler uses it as a format string.
func readable(message string) string { return strings.ReplaceAll(message, "%", " percent") }
