package placement

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Explanation is the decision on one node, with the figures behind it.
type Explanation struct {
	Node   string               `json:"node"`
	Class  v1alpha1.UsageClass  `json:"class"`
	Source v1alpha1.UsageSource `json:"source"`
	Usage  []ResourceUsage      `json:"usage"`
	Holder string               `json:"holder,omitempty"`
	// Score is 0 for a node that is refused.
	Score   int64  `json:"score"`
	Refusal string `json:"refusal,omitempty"`
}

// ResourceUsage is in percent of allocatable.
type ResourceUsage struct {
	Resource corev1.ResourceName `json:"resource"`
	Percent  float64             `json:"percent"`
	// Limit is the most that the required class allows, if it has a bound.
	Limit *float64 `json:"limit,omitempty"`
}

// Explain decides on every pool node, and lists the least used first.
func (e *Evaluator) Explain() []Explanation {
	nodes := slices.SortedFunc(maps.Values(e.pool.Nodes), e.usage.leastUsedFirst)
	explanations := make([]Explanation, len(nodes))
	var passed []*Explanation
	var passedNames []string
	for i, node := range nodes {
		explanations[i] = e.explain(node)
		if explanations[i].Refusal == "" {
			passed = append(passed, &explanations[i])
			passedNames = append(passedNames, node.Name)
		}
	}
	for i, score := range e.Scores(passedNames) {
		passed[i].Score = score
	}
	return explanations
}

func (e *Evaluator) explain(node *Node) Explanation {
	explanation := Explanation{
		Node:    node.Name,
		Source:  e.Utilization.Source,
		Usage:   []ResourceUsage{},
		Refusal: e.explainRefusal(node),
	}
	if hold := node.Hold(); hold != nil {
		explanation.Holder = Holder(hold).String()
	}
	explanation.Class, _ = e.usage.classify(node)
	limits := e.usage.bandsOf(node.Pool())[e.usage.required]
	for i, percent := range e.usage.read(node) {
		usage := ResourceUsage{Resource: e.usage.resources[i], Percent: percent}
		if !math.IsInf(limits[i], 1) {
			usage.Limit = &limits[i]
		}
		explanation.Usage = append(explanation.Usage, usage)
	}
	return explanation
}

// explainRefusal returns why the extender or the scheduler would refuse the node, or "".
func (e *Evaluator) explainRefusal(node *Node) string {
	refusal := e.filter(node)
	if refusal == noisy {
		refusal = noisyBecause(benchnode.Noise(node.Bench, e.now))
	}
	if refusal.Refused() {
		return refusal.Text
	}
	if rejection := e.fit.rejection(node); rejection != "" {
		return rejection
	}
	if e.Pod.Spec.NodeName != node.Name && e.fit.slots(node) == 0 {
		return "node(s) have too little left for the pod's requests"
	}
	return ""
}
