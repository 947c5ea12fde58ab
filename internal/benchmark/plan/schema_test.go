package plan

import (
	"os"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestTheMaximumsAreThoseOfTheCRD(t *testing.T) {
	text, err := os.ReadFile("../../../deploy/crds/quietbench.dev_benchmarks.yaml")
	if err != nil {
		t.Fatal(err)
	}
	crd := decode[apiextensionsv1.CustomResourceDefinition](t, "%s", text)
	checked := 0
	for name, field := range crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties {
		if field.Maximum == nil {
			continue
		}
		checked++
		for _, value := range []float64{*field.Maximum, *field.Maximum + 1} {
			err := checkSchema(decode[v1alpha1.Benchmark](t, "spec: {%s: %.0f}", name, value))
			if (err != nil) != (value > *field.Maximum) {
				t.Errorf("%s has the maximum %v, and %v gives: %v", name, *field.Maximum, value, err)
			}
		}
	}
	if checked == 0 {
		t.Error("no field has a maximum")
	}
}
