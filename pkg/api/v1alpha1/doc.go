// Package v1alpha1 defines the kinds of the quietbench.dev API group, and the
// labels, conditions and reasons that go with them.
//
// +kubebuilder:object:generate=true
// +groupName=quietbench.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "quietbench.dev", Version: "v1alpha1"}

// AddToScheme registers every kind of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Benchmark{}, &BenchmarkList{},
		&Trial{}, &TrialList{},
		&TuningProfile{}, &TuningProfileList{},
		&SearchSpace{}, &SearchSpaceList{},
		&WorkloadKind{}, &WorkloadKindList{},
		&BenchNode{}, &BenchNodeList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
