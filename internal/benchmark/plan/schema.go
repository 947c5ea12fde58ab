package plan

import (
	"errors"
	"fmt"
	"math"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// checkSchema repeats those of the API server's checks that planning relies on, for a Benchmark that comes
// from a file. Validating against the CRD would need the API server's packages, and would answer a bad
// duration with a regular expression. A test keeps the bounds equal to the CRD's.
func checkSchema(benchmark *v1alpha1.Benchmark) error {
	spec := &benchmark.Spec
	errs := []error{checkName(benchmark.Name)}
	if spec.Pause != "" && spec.Pause.Or(-1) < 0 {
		errs = append(errs, fmt.Errorf("pause %q is not a length of time, such as 30s", spec.Pause))
	}
	errs = append(errs,
		checkDuration("timeout", spec.Timeout, "10m"),
		checkDuration("deadline", spec.Deadline, "2h"),
		checkDuration("ttlAfterFinished", spec.TTLAfterFinished, "24h"),
		checkMetrics(spec.Metrics),
		checkMetadata(spec.Workload.Metadata),
		checkCount("warmups", spec.Warmups, 100),
		checkCount("retries", spec.Retries, 10),
		checkCount("reruns", ptr.Deref(spec.Reruns, 0), 10),
		checkCount("parallelism", spec.Parallelism, math.MaxInt32),
		checkCount("stopAfterFailures", ptr.Deref(spec.StopAfterFailures, 0), math.MaxInt32),
		checkDirection("metric", spec.Metric.Better))
	if _, err := results.ParsePercent(spec.GateLimit); spec.GateLimit != "" && err != nil {
		errs = append(errs, fmt.Errorf("gateLimit: %w", err))
	}
	for _, metric := range spec.CustomMetrics {
		errs = append(errs, checkDirection("customMetrics", metric.Better))
	}
	if spec.Tuning != nil {
		for _, limit := range spec.Tuning.Limits {
			errs = append(errs, checkDirection("tuning.limits.metric", limit.Metric.Better))
		}
	}
	return errors.Join(errs...)
}

func checkName(name string) error {
	valid := len(name) <= validation.LabelValueMaxLength && len(validation.IsDNS1123Subdomain(name)) == 0
	if name != "" && !valid {
		return errors.New("the name must be at most 63 lower-case letters, digits, hyphens and dots")
	}
	return nil
}

func checkDuration(field string, value v1alpha1.Duration, example string) error {
	if value != "" && value.Or(0) <= 0 {
		return fmt.Errorf("%s %q is not a length of time, such as %s", field, value, example)
	}
	return nil
}

func checkCount(field string, value, most int32) error {
	switch {
	case value < 0:
		return fmt.Errorf("%s must not be negative", field)
	case value > most:
		return fmt.Errorf("%s must be at most %d", field, most)
	}
	return nil
}

func checkDirection(field string, better v1alpha1.Direction) error {
	if better != "" && better != v1alpha1.Higher && better != v1alpha1.Lower {
		return fmt.Errorf("%s.better must be higher or lower, not %q", field, better)
	}
	return nil
}
