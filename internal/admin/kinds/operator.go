// Package kinds installs and removes what a WorkloadKind needs: its operator, and
// quietbench's rights to its objects. It acts with the caller's own credentials.
package kinds

import (
	"cmp"
	"context"
	"fmt"
	"io"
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
	"k8s.io/cli-runtime/pkg/genericclioptions"
	rbacapply "k8s.io/client-go/applyconfigurations/rbac/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// LabelWorkloads is on the ClusterRoles that the chart gathers into the servers' rights over workloads.
const LabelWorkloads = "quietbench.dev/aggregate-to-workloads"

// servedTimeout is how long the API server may take to serve a new CRD.
const servedTimeout = 30 * time.Second

// Operator installs and removes what one WorkloadKind needs. Doing either twice is harmless.
type Operator struct {
	Kind   *v1alpha1.WorkloadKind
	Client client.Client
	// Namespace is for objects and charts that name none.
	Namespace string
	// Connection has the flags that Client was made from. They are passed on to helm.
	Connection *genericclioptions.ConfigFlags
	// DryRun prints the steps and takes none.
	DryRun bool
	// Out gets a line for each step.
	Out io.Writer
}

func (o Operator) gvk() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(o.Kind.Spec.APIVersion, o.Kind.Spec.Kind)
}

func (o Operator) sources() v1alpha1.Install {
	return ptr.Deref(o.Kind.Spec.Install, v1alpha1.Install{})
}

// prepare does all that can fail before the first change, and returns the manifests' objects.
func (o Operator) prepare(ctx context.Context) ([]*unstructured.Unstructured, error) {
	if o.sources().Chart != nil {
		if err := checkHelmCanFollow(o.Connection); err != nil {
			return nil, err
		}
	}
	return readManifests(ctx, o.sources().Manifests)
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

// Install reads all manifests before it applies any, then installs the chart, and then calls Grant.
func (o Operator) Install(ctx context.Context) error {
	objects, err := o.prepare(ctx)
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
		}
		if err != nil {
			return err
		}
		rule := rbacapply.PolicyRule().
			WithAPIGroups(mapping.Resource.Group).
			WithResources(mapping.Resource.Resource).
			WithVerbs("get", "list", "watch", "create", "delete")
		role := rbacapply.ClusterRole(RoleName(o.Kind.Name)).
			WithLabels(map[string]string{LabelWorkloads: "true"}).
			WithRules(rule)
		return o.Client.Apply(ctx, role, kube.FieldOwner, client.ForceOwnership)
	})
}

// Revoke undoes Grant.
func (o Operator) Revoke(ctx context.Context) error {
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: RoleName(o.Kind.Name)}}
	return o.step("delete", "ClusterRole "+role.Name, func() error {
		return client.IgnoreNotFound(o.Client.Delete(ctx, role))
	})
}

// Uninstall undoes Install. To delete nobody's work, it leaves namespaces, and refuses while objects of the kind exist.
func (o Operator) Uninstall(ctx context.Context) error {
	objects, err := o.prepare(ctx)
	if err != nil {
		return err
	}
	if err := o.checkUnused(ctx); err != nil {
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
		if err := o.step("delete", describe(object), func() error { return o.delete(ctx, object) }); err != nil {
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
	name := strings.TrimPrefix(client.ObjectKeyFromObject(object).String(), "/")
	return object.GetObjectKind().GroupVersionKind().Kind + " " + name
}

// apply waits for the object's kind to be served, and creates its namespace if that is missing.
func (o Operator) apply(ctx context.Context, object *unstructured.Unstructured) error {
	if _, err := o.awaitKind(ctx, object.GroupVersionKind()); err != nil {
		return err
	}
	err := kube.Apply(ctx, o.Client, object, o.Namespace)
	namespaceIsMissing := apierrors.IsNotFound(err) && object.GetNamespace() != ""
	if !namespaceIsMissing {
		return err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: object.GetNamespace()}}
	if err := o.Client.Create(ctx, namespace); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	return kube.Apply(ctx, o.Client, object, o.Namespace)
}

func (o Operator) delete(ctx context.Context, object *unstructured.Unstructured) error {
	object.SetNamespace(cmp.Or(object.GetNamespace(), o.Namespace))
	return ignoreAbsent(o.Client.Delete(ctx, object, client.PropagationPolicy(metav1.DeletePropagationBackground)))
}

// awaitKind waits for a kind only if the installation may just have defined it.
func (o Operator) awaitKind(ctx context.Context, gvk schema.GroupVersionKind) (mapping *meta.RESTMapping, err error) {
	lookUp := func(context.Context) (done bool, _ error) {
		mapping, err = o.Client.RESTMapper().RESTMapping(gvk.GroupKind(), gvk.Version)
		return !meta.IsNoMatchError(err) || o.Kind.Spec.Install == nil, nil
	}
	// The last lookup's error says more than the timeout's.
	_ = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, servedTimeout, true, lookUp)
	return mapping, err
}
