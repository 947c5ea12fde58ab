package placement

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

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
func (j *Judge) Explain() []Explanation {
	nodes := slices.SortedFunc(maps.Values(j.pool.Nodes), func(a, b *Node) int {
		return cmp.Or(cmp.Compare(j.gauge.mean(a), j.gauge.mean(b)), strings.Compare(a.Name, b.Name))
	})
	explanations := make([]Explanation, len(nodes))
	var passed []string
	for i, node := range nodes {
		explanations[i] = j.explain(node)
		if explanations[i].Refusal == "" {
			passed = append(passed, node.Name)
		}
	}
	scores := j.Scores(passed)
	for i := range explanations {
		if explanations[i].Refusal == "" {
			explanations[i].Score, scores = scores[0], scores[1:]
		}
	}
	return explanations
}

func (j *Judge) explain(node *Node) Explanation {
	e := Explanation{Node: node.Name, Source: j.gauge.Source, Usage: []ResourceUsage{}}
	e.Refusal = cmp.Or(j.Filter(node.Name).Text, j.fit.Obstacle(node))
	if e.Refusal == "" && j.Pod.Spec.NodeName != node.Name && j.fit.Slots(node) == 0 {
		e.Refusal = "node(s) have too little left for the pod's requests"
	}
	if hold := node.Hold(); hold != nil {
		e.Holder = Holder(hold).String()
	}
	e.Class, _ = j.gauge.classify(node)
	ceilings := j.gauge.bandsOf(node.Pool())[j.gauge.required]
	for i, percent := range j.gauge.read(node) {
		usage := ResourceUsage{Resource: j.gauge.resources[i], Percent: percent}
		if !math.IsInf(ceilings[i], 1) {
			usage.Limit = &ceilings[i]
		}
		e.Usage = append(e.Usage, usage)
	}
	return e
}
