package marking

import (
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/quietbench/quietbench/internal/pool/selector"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// requirePool narrows the pod's required node affinity to the pool nodes that the placement's labels select.
// Autoscalers call no extender. Without this, they find room for the pod on other nodes, and add none.
func requirePool(pod *corev1.PodSpec, placementTerms []corev1.NodeSelectorTerm) {
	wanted := poolTerms(placementTerms)
	required := requiredAffinityOf(pod)
	if len(required.NodeSelectorTerms) == 0 {
		required.NodeSelectorTerms = wanted
		return
	}
	var narrowed []corev1.NodeSelectorTerm
	for _, own := range required.NodeSelectorTerms {
		if isWithin(own, wanted) {
			narrowed = append(narrowed, own)
		} else {
			narrowed = append(narrowed, selector.And([]corev1.NodeSelectorTerm{own}, wanted)...)
		}
	}
	required.NodeSelectorTerms = narrowed
}

// poolTerms returns what a node affinity can say of a placement's terms. It leaves out their matchFields.
func poolTerms(placementTerms []corev1.NodeSelectorTerm) []corev1.NodeSelectorTerm {
	inPool := corev1.NodeSelectorRequirement{Key: v1alpha1.LabelPool, Operator: corev1.NodeSelectorOpExists}
	terms := selector.And(placementTerms, []corev1.NodeSelectorTerm{
		{MatchExpressions: []corev1.NodeSelectorRequirement{inPool}},
	})
	for i := range terms {
		terms[i].MatchFields = nil
	}
	return terms
}

// requiredAffinityOf returns the pod's required node affinity, and adds an empty one if there is none.
func requiredAffinityOf(pod *corev1.PodSpec) *corev1.NodeSelector {
	if pod.Affinity == nil {
		pod.Affinity = &corev1.Affinity{}
	}
	if pod.Affinity.NodeAffinity == nil {
		pod.Affinity.NodeAffinity = &corev1.NodeAffinity{}
	}
	affinity := pod.Affinity.NodeAffinity
	if affinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		affinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{}
	}
	return affinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// isWithin reports whether the term has all the requirements of one of the others, or is empty and so matches no node.
func isWithin(term corev1.NodeSelectorTerm, others []corev1.NodeSelectorTerm) bool {
	if len(term.MatchExpressions) == 0 && len(term.MatchFields) == 0 {
		return true
	}
	isInTerm := func(wanted corev1.NodeSelectorRequirement) bool {
		return slices.ContainsFunc(term.MatchExpressions, func(present corev1.NodeSelectorRequirement) bool {
			return equality.Semantic.DeepEqual(present, wanted)
		})
	}
	return slices.ContainsFunc(others, func(other corev1.NodeSelectorTerm) bool {
		return lo.EveryBy(other.MatchExpressions, isInTerm)
	})
}
