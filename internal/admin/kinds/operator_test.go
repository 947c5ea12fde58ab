package kinds_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/admin/kinds"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/programs"
)

// The objects come before what they need.
const operatorManifest = `
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: geese.example.com}
spec:
  group: example.com
  names: {kind: Goose, plural: geese}
  scope: Namespaced
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`

func TestOperator(t *testing.T) {
	ctx := t.Context()
	helm, err := programs.Find(ctx, "helm")
	lab.Check(t, err)
	c := lab.New(t, lab.Options{NoCRDs: true, NoControllerManager: true})
	t.Setenv("PATH", filepath.Dir(helm)+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("HOME", t.TempDir())
	files, dir := fstest.MapFS{
		"operator.yaml":          {Data: []byte(operatorManifest)},
		"account.yaml":           {Data: []byte("{apiVersion: v1, kind: ServiceAccount, metadata: {name: operator}}")},
		"chart/Chart.yaml":       {Data: []byte("{apiVersion: v2, name: geese, version: 1.0.0}")},
		"chart/templates/a.yaml": {Data: []byte("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Values.name }}\n")},
	}, t.TempDir()
	lab.Check(t, os.CopyFS(dir, files))
	server := httptest.NewServer(http.FileServerFS(files))
	defer server.Close()

	kind := &v1alpha1.WorkloadKind{Spec: v1alpha1.WorkloadKindSpec{APIVersion: "example.com/v1", Kind: "Goose", Install: &v1alpha1.Install{
		Manifests: []string{server.URL + "/operator.yaml", filepath.Join(dir, "account.yaml")},
		Chart:     &v1alpha1.Chart{Name: filepath.Join(dir, "chart"), Values: "name: from-chart"},
	}}}
	kind.Name = "goose"
	connection := func() *genericclioptions.ConfigFlags {
		flags := genericclioptions.NewConfigFlags(false)
		flags.KubeConfig = &c.Kubeconfig
		return flags
	}
	operator := kinds.Operator{Kind: kind, Client: c.Client, Namespace: "farm", Connection: connection(), Out: t.Output()}
	role := &rbacv1.ClusterRole{}
	expect := func(when string, present bool) {
		t.Helper()
		for name, object := range map[string]client.Object{
			"settings": &corev1.ConfigMap{}, "from-chart": &corev1.ConfigMap{}, "operator": &corev1.ServiceAccount{}, kinds.RoleName("goose"): role,
		} {
			err := c.Client.Get(ctx, client.ObjectKey{Namespace: "farm", Name: name}, object)
			if (err == nil) != present || (!present && !apierrors.IsNotFound(err)) {
				t.Errorf("%s, getting %s gives %v", when, name, err)
			}
		}
	}

	dry := operator
	dry.DryRun = true
	lab.Check(t, dry.Install(ctx))
	expect("after a dry run", false)

	broken := operator
	broken.Kind = kind.DeepCopy()
	broken.Kind.Spec.Install.Manifests[1] = server.URL + "/missing.yaml"
	if err := broken.Install(ctx); !strings.Contains(fmt.Sprint(err), "missing.yaml: 404") {
		t.Errorf("a missing manifest gives %v", err)
	}
	expect("after a failed download", false)

	otherUser := operator
	otherUser.Connection = connection()
	otherUser.Connection.AuthInfoName = new("other")
	if err := otherUser.Install(ctx); !strings.Contains(fmt.Sprint(err), "no flag like --user") {
		t.Errorf("a flag that helm lacks gives %v", err)
	}
	expect("after a refused flag", false)

	impersonating := operator
	impersonating.Connection = connection()
	impersonating.Connection.Impersonate = new("visitor")
	if err := impersonating.Install(ctx); !strings.Contains(fmt.Sprint(err), `User "visitor" cannot`) {
		t.Errorf("helm with --as gives %v", err)
	}

	for range 2 {
		lab.Check(t, operator.Install(ctx))
		expect("after installing", true)
	}
	if role.Labels[kinds.LabelWorkloads] != "true" || fmt.Sprint(role.Rules[0].Resources) != "[geese]" {
		t.Errorf("the role is %v", role)
	}

	goose := &unstructured.Unstructured{}
	lab.Check(t, goose.UnmarshalJSON([]byte(`{"apiVersion": "example.com/v1", "kind": "Goose", "metadata": {"namespace": "farm", "name": "grey"}}`)))
	lab.Check(t, c.Client.Create(ctx, goose))
	if err := operator.Uninstall(ctx); !strings.Contains(fmt.Sprint(err), "farm/grey") {
		t.Errorf("uninstalling a kind in use gives %v", err)
	}
	expect("after a refusal", true)
	lab.Check(t, c.Client.Delete(ctx, goose))
	for range 2 {
		lab.Check(t, operator.Uninstall(ctx))
		expect("after uninstalling", false)
	}
}
