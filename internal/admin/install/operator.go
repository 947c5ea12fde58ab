// Package install adds things to a cluster and takes them away again, with the
// caller's own credentials: a workload kind's operator, and quietbench's hold on its nodes.
package install

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	rbacapply "k8s.io/client-go/applyconfigurations/rbac/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// LabelWorkloads is on the ClusterRoles that the chart gathers into the servers' rights over workloads.
const LabelWorkloads = "quietbench.dev/aggregate-to-workloads"

const (
	fieldOwner      = client.FieldOwner("quietbench")
	downloadTimeout = 2 * time.Minute
	// servedTimeout is how long the API server may take to serve a new CRD.
	servedTimeout = 30 * time.Second
)

// Operator installs and removes what one WorkloadKind needs. Doing either twice is harmless.
type Operator struct {
	Kind   *v1alpha1.WorkloadKind
	Client client.Client
	// Namespace is for objects and charts that name none.
	Namespace string
	// HelmFlags point helm at the same cluster as Client.
	HelmFlags []string
	// DryRun prints the steps and takes none.
	DryRun bool
	// Out gets a line for each step.
	Out io.Writer
}

func (o Operator) gvk() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(o.Kind.Spec.APIVersion, o.Kind.Spec.Kind)
}

func (o Operator) sources() v1alpha1.Install {
	return *cmp.Or(o.Kind.Spec.Install, &v1alpha1.Install{})
}

// RoleName is the ClusterRole that lets the servers run a kind.
func RoleName(kind string) string { return "quietbench-kind-" + kind }

func (o Operator) step(verb, what string, do func() error) error {
	if o.DryRun {
		fmt.Fprintln(o.Out, verb, what, "(dry run)")
		return nil
	}
	if err := do(); err != nil {
		return fmt.Errorf("%s %s: %w", verb, what, err)
	}
	fmt.Fprintln(o.Out, verb, what)
	return nil
}

// Install reads all manifests before it applies any, then installs the chart, and then grants.
func (o Operator) Install(ctx context.Context) error {
	objects, err := o.read(ctx)
	if err != nil {
		return err
	}
	for _, object := range objects {
		if err := o.step("apply", describe(object), func() error { return o.apply(ctx, object) }); err != nil {
			return err
		}
	}
	if chart := o.sources().Chart; chart != nil {
		if err := o.step("install", "chart "+chart.Name, func() error { return o.installChart(ctx, chart) }); err != nil {
			return err
		}
	}
	return o.Grant(ctx)
}

// Grant lets the planner make and watch objects of the kind, and the extender find a pod's owner.
func (o Operator) Grant(ctx context.Context) error {
	return o.step("apply", "ClusterRole "+RoleName(o.Kind.Name), func() error {
		mapping, err := o.awaitKind(ctx, o.gvk())
		if meta.IsNoMatchError(err) {
			return fmt.Errorf("install its operator first: %w", err)
		} else if err != nil {
			return err
		}
		role := rbacapply.ClusterRole(RoleName(o.Kind.Name)).WithLabels(map[string]string{LabelWorkloads: "true"}).
			WithRules(rbacapply.PolicyRule().WithAPIGroups(mapping.Resource.Group).WithResources(mapping.Resource.Resource).
				WithVerbs("get", "list", "watch", "create", "delete"))
		return o.Client.Apply(ctx, role, fieldOwner, client.ForceOwnership)
	})
}

// Revoke undoes Grant.
func (o Operator) Revoke(ctx context.Context) error {
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: RoleName(o.Kind.Name)}}
	return o.step("delete", "ClusterRole "+role.Name, func() error { return client.IgnoreNotFound(o.Client.Delete(ctx, role)) })
}

// Uninstall undoes Install. It deletes nobody's work: namespaces stay, and it refuses while objects of the kind exist.
func (o Operator) Uninstall(ctx context.Context) error {
	objects, err := o.read(ctx)
	if err = cmp.Or(err, o.checkUnused(ctx)); err != nil {
		return err
	}
	if chart := o.sources().Chart; chart != nil {
		if err := o.step("uninstall", "chart "+chart.Name, func() error { return o.uninstallChart(ctx, chart) }); err != nil {
			return err
		}
	}
	for _, object := range slices.Backward(objects) {
		if object.GetKind() == "Namespace" {
			continue
		}
		if err := o.step("delete", describe(object), func() error {
			object.SetNamespace(cmp.Or(object.GetNamespace(), o.Namespace))
			return ignoreAbsent(o.Client.Delete(ctx, object, client.PropagationPolicy(metav1.DeletePropagationBackground)))
		}); err != nil {
			return err
		}
	}
	return o.Revoke(ctx)
}

func (o Operator) checkUnused(ctx context.Context) error {
	if o.Kind.Spec.Install == nil || scheme.Scheme.Recognizes(o.gvk()) {
		return nil
	}
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(o.gvk())
	if err := o.Client.List(ctx, list, client.Limit(1)); err != nil || len(list.Items) == 0 {
		return ignoreAbsent(err)
	}
	return fmt.Errorf("the %s %s still exists, and would go with its CRD: delete all of that kind first",
		o.gvk().Kind, client.ObjectKeyFromObject(&list.Items[0]))
}

func ignoreAbsent(err error) error {
	if meta.IsNoMatchError(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

func describe(object client.Object) string {
	return object.GetObjectKind().GroupVersionKind().Kind + " " + strings.TrimPrefix(client.ObjectKeyFromObject(object).String(), "/")
}

func (o Operator) apply(ctx context.Context, object *unstructured.Unstructured) error {
	mapping, err := o.awaitKind(ctx, object.GroupVersionKind())
	if err != nil {
		return err
	}
	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		object.SetNamespace(cmp.Or(object.GetNamespace(), o.Namespace))
	}
	apply := func() error {
		return o.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), fieldOwner, client.ForceOwnership)
	}
	if err = apply(); apierrors.IsNotFound(err) && object.GetNamespace() != "" {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: object.GetNamespace()}}
		return cmp.Or(client.IgnoreAlreadyExists(o.Client.Create(ctx, namespace)), apply())
	}
	return err
}

// awaitKind waits only for a kind that the installation may just have defined.
func (o Operator) awaitKind(ctx context.Context, gvk schema.GroupVersionKind) (mapping *meta.RESTMapping, err error) {
	// The last lookup's error says more than the timeout's.
	_ = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, servedTimeout, true, func(context.Context) (bool, error) {
		mapping, err = o.Client.RESTMapper().RESTMapping(gvk.GroupKind(), gvk.Version)
		return !meta.IsNoMatchError(err) || o.Kind.Spec.Install == nil, nil
	})
	return mapping, err
}

// read returns the manifests' objects, with those first that the others need.
func (o Operator) read(ctx context.Context) ([]*unstructured.Unstructured, error) {
	var first, rest []*unstructured.Unstructured
	for _, source := range o.sources().Manifests {
		documents, err := readSource(ctx, source)
		if err != nil {
			return nil, err
		}
		for _, document := range documents {
			object := &unstructured.Unstructured{}
			if err := json.Unmarshal(document.JSON, object); err != nil {
				return nil, fmt.Errorf("%s: %w", document, err)
			}
			if document.Kind == "Namespace" || document.Kind == "CustomResourceDefinition" {
				first = append(first, object)
			} else {
				rest = append(rest, object)
			}
		}
	}
	return append(first, rest...), nil
}

func readSource(ctx context.Context, source string) ([]manifest.Document, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	body, err := open(ctx, source)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	documents, _, err := manifest.Read(body, source)
	return documents, err
}

func open(ctx context.Context, source string) (io.ReadCloser, error) {
	if !strings.HasPrefix(source, "https://") && !strings.HasPrefix(source, "http://") {
		return os.Open(source)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, fmt.Errorf("%s: %s", source, response.Status)
	}
	return response.Body, nil
}
