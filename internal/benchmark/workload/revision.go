package workload

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// HashedSpec returns what a Trial's revision has of the kind. For a built-in kind that
// is its spec as first released, so that an upgrade outdates no stored result.
func (k *Kind) HashedSpec() v1alpha1.WorkloadKindSpec {
	spec := *k.Spec.DeepCopy()
	spec.Install = nil
	isBuiltin := slices.ContainsFunc(Builtin(), func(builtin v1alpha1.WorkloadKind) bool {
		return equality.Semantic.DeepEqual(builtin.Spec, k.Spec)
	})
	if !isBuiltin {
		return spec
	}
	delete(spec.Overrides, "spec.launcherCreationPolicy")
	if spec.APIVersion == "kubeflow.org/v1" {
		spec.Overrides["spec.runPolicy.cleanPodPolicy"] = apiextensionsv1.JSON{Raw: []byte(`"Running"`)}
		spec.Logs.Pods = ""
	}
	return spec
}
