package workload

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestRenameReferences(t *testing.T) {
	// CONFIG and SECRET are references. Everything else that is called app must stay.
	const text = `
kind: Any
metadata: {name: app}
data: {secretName: app}
subjects: [{kind: Secret, name: SECRET}, {kind: User, name: app}]
spec:
  imagePullSecrets: [{name: SECRET}]
  serviceAccountName: app
  containers:
  - name: app
    args: [app]
    envFrom: [{configMapRef: {name: CONFIG}}, {secretRef: {name: SECRET}}, {configMapRef: {name: other}}]
    env:
    - {name: app, valueFrom: {configMapKeyRef: {name: CONFIG, key: app}}}
    - {name: app, valueFrom: {secretKeyRef: {name: SECRET, key: app}}}
  volumes:
  - {name: app, configMap: {name: CONFIG}}
  - {name: app, secret: {secretName: SECRET}}
  - {name: app, projected: {sources: [{configMap: {name: CONFIG}}, {secret: {name: SECRET}}]}}`
	objectWith := func(config, secret string) *unstructured.Unstructured {
		object := &unstructured.Unstructured{}
		filled := strings.NewReplacer("CONFIG", config, "SECRET", secret).Replace(text)
		if err := yaml.Unmarshal([]byte(filled), &object.Object); err != nil {
			t.Fatal(err)
		}
		return object
	}
	got := objectWith("app", "app")
	RenameReferences(got, []v1alpha1.Input{
		{Kind: "ConfigMap", Name: "app", GeneratedName: "app-c"},
		{Kind: "Secret", Name: "app", GeneratedName: "app-s"},
		{Kind: "ConfigMap", Name: "other"},
	})
	if diff := cmp.Diff(objectWith("app-c", "app-s"), got); diff != "" {
		t.Error(diff)
	}
}
