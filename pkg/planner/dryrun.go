package planner

import (
	"context"
	"fmt"

	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
)

// dryRunner lets the API server check a Benchmark's objects.
type dryRunner struct{ manager manager.Manager }

// warningList collects the warnings in the API server's responses.
type warningList []string

func (list *warningList) HandleWarningHeaderWithContext(_ context.Context, _ int, _, text string) {
	*list = append(*list, text)
}

// run checks the first variant, which the API server can also do for a custom kind. Only an
// invalid object is an error: the planner waits for a missing CRD or a full quota.
func (d dryRunner) run(ctx context.Context, current *plan.Plan) ([]string, error) {
	variant := current.Variants[0]
	rendered, err := current.Render(variant)
	if err != nil {
		return nil, err
	}
	var warnings warningList
	writer, err := d.clientFor(&warnings)
	if err != nil {
		return nil, err
	}
	for _, object := range []*unstructured.Unstructured{rendered.Workload, rendered.Server, rendered.Setup} {
		if object == nil {
			continue
		}
		err := writer.Create(ctx, object, client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict))
		if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
			return nil, fmt.Errorf("the workload for %s: %w", variant.Name, err)
		}
		if apierrors.IsForbidden(err) {
			warnings = append(warnings, fmt.Sprintf("the %s would be refused now: %v", object.GetKind(), err))
		}
	}
	return lo.Uniq(warnings), nil
}

// clientFor returns a client that adds to warnings. It shares the manager's connections.
func (d dryRunner) clientFor(warnings *warningList) (client.Client, error) {
	cfg := rest.CopyConfig(d.manager.GetConfig())
	cfg.WarningHandlerWithContext = warnings
	return client.New(cfg, client.Options{
		HTTPClient: d.manager.GetHTTPClient(),
		Scheme:     d.manager.GetScheme(),
		Mapper:     d.manager.GetRESTMapper(),
	})
}
