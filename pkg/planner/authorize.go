package planner

import (
	"context"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
)

// access is a verb on a resource.
type access struct {
	verb     string
	resource schema.GroupVersionResource
}

// authorize fails unless the user may do all that the planner would do for the Benchmark.
func (p *planner) authorize(ctx context.Context, user authenticationv1.UserInfo, current *plan.Plan) error {
	workloads, err := p.resourceOf(current.Kind.GVK)
	if err != nil {
		return err
	}
	needed := []access{{verb: "create", resource: workloads}}
	if current.HasServer() {
		needed = append(needed, access{verb: "create", resource: corev1.SchemeGroupVersion.WithResource("pods")})
	}
	if len(current.Benchmark.Spec.BuildConfigs) > 0 {
		needed = append(needed, access{verb: "list", resource: buildKind.GroupVersion().WithResource("builds")})
	}
	for _, wanted := range needed {
		if err := p.requireAccess(ctx, user, wanted, current.Benchmark.Namespace); err != nil {
			return err
		}
	}
	return nil
}

// resourceOf returns a kind's resource. While the kind's CRD is missing, it guesses the plural.
func (p *planner) resourceOf(kind schema.GroupVersionKind) (schema.GroupVersionResource, error) {
	mapping, err := p.client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) {
		guessed, _ := meta.UnsafeGuessKindToResource(kind)
		return guessed, nil
	}
	if err != nil {
		return schema.GroupVersionResource{}, err
	}
	return mapping.Resource, nil
}

func (p *planner) requireAccess(
	ctx context.Context, user authenticationv1.UserInfo, wanted access, namespace string,
) error {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:   user.Username,
		UID:    user.UID,
		Groups: user.Groups,
		Extra:  map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: namespace,
			Verb:      wanted.verb,
			Group:     wanted.resource.Group,
			Version:   wanted.resource.Version,
			Resource:  wanted.resource.Resource,
		},
	}}
	for key, values := range user.Extra {
		review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	if err := p.client.Create(ctx, review); err != nil {
		return fmt.Errorf("checking the rights of %s: %w", user.Username, err)
	}
	if !review.Status.Allowed {
		return fmt.Errorf("%s may not %s %s in namespace %s, so a Benchmark may not do it for them",
			user.Username, wanted.verb, wanted.resource.GroupResource(), namespace)
	}
	return nil
}
