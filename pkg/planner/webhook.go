package planner

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func (p *planner) webhooks() map[string]admission.HandlerFunc {
	return map[string]admission.HandlerFunc{"/validate-benchmark": p.validateBenchmark}
}

// validateBenchmark refuses a Benchmark that cannot run as written, or whose
// author could not create its workloads: the planner must lend nobody its rights.
func (p *planner) validateBenchmark(ctx context.Context, request admission.Request) admission.Response {
	var benchmark, old v1alpha1.Benchmark
	if err := json.Unmarshal(request.Object.Raw, &benchmark); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	if request.Operation == admissionv1.Update && json.Unmarshal(request.OldObject.Raw, &old) == nil && equality.Semantic.DeepEqual(old.Spec, benchmark.Spec) {
		return admission.Allowed("")
	}
	benchmark.Namespace = request.Namespace
	// Live, because the kind may be an earlier document of the same file.
	inputs, err := p.planContext(ctx, p.live)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	current, err := plan.New(&benchmark, inputs)
	if err == nil {
		err = p.authorize(ctx, request.UserInfo, current)
	}
	if err == nil {
		err = current.Sample()
	}
	if err != nil {
		return admission.Denied(err.Error())
	}
	if current.Missing != nil {
		return admission.Allowed("").WithWarnings(append(current.Warnings, current.Missing.Error()+", and the Benchmark waits for it")...)
	}
	if err := p.dryRun(ctx, current); err != nil {
		return admission.Denied(err.Error())
	}
	return admission.Allowed("").WithWarnings(current.Warnings...)
}

func (p *planner) authorize(ctx context.Context, user authenticationv1.UserInfo, current *plan.Plan) error {
	// The plural is a guess only while the kind's CRD is missing.
	resource, _ := meta.UnsafeGuessKindToResource(current.Kind.GVK)
	if mapping, err := p.client.RESTMapper().RESTMapping(current.Kind.GVK.GroupKind(), current.Kind.GVK.Version); err == nil {
		resource = mapping.Resource
	} else if !meta.IsNoMatchError(err) {
		return err
	}
	err := p.requireAccess(ctx, user, "create", resource, current.Benchmark.Namespace)
	if err == nil && current.HasServer() {
		err = p.requireAccess(ctx, user, "create", corev1.SchemeGroupVersion.WithResource("pods"), current.Benchmark.Namespace)
	}
	if err == nil && len(current.Benchmark.Spec.BuildConfigs) > 0 {
		err = p.requireAccess(ctx, user, "list", buildKind.GroupVersion().WithResource("builds"), current.Benchmark.Namespace)
	}
	return err
}

func (p *planner) requireAccess(ctx context.Context, user authenticationv1.UserInfo, verb string, resource schema.GroupVersionResource, namespace string) error {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: namespace, Verb: verb, Group: resource.Group, Version: resource.Version, Resource: resource.Resource,
		},
	}}
	for key, values := range user.Extra {
		review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	if err := p.client.Create(ctx, review); err != nil {
		return fmt.Errorf("checking the rights of %s: %w", user.Username, err)
	}
	if !review.Status.Allowed {
		return fmt.Errorf("%s may not %s %s in namespace %s, so a Benchmark may not do it for them", user.Username, verb, resource.GroupResource(), namespace)
	}
	return nil
}

// dryRun lets the API server check the first variant, which it can also do for a custom kind.
// Only a verdict on the object counts: a missing CRD or a full quota is for the planner to wait out.
func (p *planner) dryRun(ctx context.Context, current *plan.Plan) error {
	renderers := []func(*v1alpha1.Trial, plan.Site) (*unstructured.Unstructured, error){current.Workload}
	if current.HasServer() {
		renderers = append(renderers, current.Server)
	}
	for _, render := range renderers {
		object, err := render(current.Preview(current.Variants[0]), plan.Site{})
		if err != nil {
			return err
		}
		err = p.client.Create(ctx, object, client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict))
		if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
			return fmt.Errorf("the workload for %s: %w", current.Variants[0].Name, err)
		}
	}
	return nil
}
