package workload

import (
	"slices"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Deadline returns the shortest activeDeadlineSeconds above the object's pod templates, or 0 if there is none.
// A Job has that field beside its template, and Kubeflow's kinds have it in their runPolicy.
func (k *Kind) Deadline(object *unstructured.Unstructured) time.Duration {
	parents := find(object.Object, split("spec.runPolicy"))
	for _, path := range k.Spec.PodTemplates {
		steps := split(path)
		for depth := range steps {
			parents = slices.Concat(parents, find(object.Object, steps[:depth]))
		}
	}
	var deadlines []time.Duration
	for _, parent := range parents {
		if seconds, ok := parent.fields["activeDeadlineSeconds"].(int64); ok {
			deadlines = append(deadlines, time.Duration(seconds)*time.Second)
		}
	}
	return lo.Min(deadlines)
}
