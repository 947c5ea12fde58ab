package planner

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func (p *planner) webhooks() map[string]admission.HandlerFunc {
	return map[string]admission.HandlerFunc{"/validate-benchmark": p.validateBenchmark}
}

// validateBenchmark refuses a Benchmark that cannot run as written, or whose
// author could not create its workloads: nobody may gain rights through the planner.
func (p *planner) validateBenchmark(ctx context.Context, request admission.Request) admission.Response {
	var benchmark v1alpha1.Benchmark
	if err := json.Unmarshal(request.Object.Raw, &benchmark); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	if keepsSpec(request, &benchmark) {
		return admission.Allowed("")
	}
	benchmark.Namespace = request.Namespace
	// The cache could lack a kind or a profile that is an earlier document of the same file.
	inputs, err := p.planInputs(ctx, p.apiReader)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	warnings, err := p.checkBenchmark(ctx, request.UserInfo, &benchmark, inputs)
	if err != nil {
		return admission.Denied(err.Error())
	}
	return admission.Allowed("").WithWarnings(warnings...)
}

// keepsSpec reports whether the request is an update that leaves the spec as it is, or only stops the Benchmark.
func keepsSpec(request admission.Request, benchmark *v1alpha1.Benchmark) bool {
	if request.Operation != admissionv1.Update {
		return false
	}
	var old v1alpha1.Benchmark
	err := json.Unmarshal(request.OldObject.Raw, &old)
	old.Spec.Cancelled = old.Spec.Cancelled || benchmark.Spec.Cancelled
	old.Spec.Suspend = old.Spec.Suspend || benchmark.Spec.Suspend
	return err == nil && equality.Semantic.DeepEqual(old.Spec, benchmark.Spec)
}

func (p *planner) checkBenchmark(
	ctx context.Context, user authenticationv1.UserInfo, benchmark *v1alpha1.Benchmark, inputs plan.Inputs,
) (warnings []string, err error) {
	current, err := plan.New(benchmark, inputs)
	if err != nil {
		return nil, err
	}
	if err := p.authorize(ctx, user, current); err != nil {
		return nil, err
	}
	if current.Missing != nil && len(benchmark.Spec.BuildConfigs) > 0 {
		// A new Benchmark has no status yet. The planner reports it if the Builds cannot be listed.
		benchmark.Status.Builds, _ = p.completedBuilds(ctx, benchmark)
		if current, err = plan.New(benchmark, inputs); err != nil {
			return nil, err
		}
	}
	if err := current.Sample(); err != nil {
		return nil, err
	}
	if current.Missing != nil {
		waits := fmt.Sprintf("%v, and the Benchmark waits for it", current.Missing)
		return append(current.Warnings, waits), nil //nolint:nilerr // A missing input may still come.
	}
	warnings, err = p.dryRunner.run(ctx, current)
	return append(current.Warnings, warnings...), err
}
