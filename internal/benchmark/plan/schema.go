package plan

import (
	"errors"
	"fmt"
	"math"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// checkSchema repeats the API server's checks, for a Benchmark that comes from a file.
func checkSchema(benchmark *v1alpha1.Benchmark) error {
	spec := &benchmark.Spec
	var errs []error
	refuse := func(fault bool, format string, args ...any) {
		if fault {
			errs = append(errs, fmt.Errorf(format, args...))
		}
	}
	count := func(field string, value, most int32) {
		refuse(value < 0, "%s must not be negative", field)
		refuse(value > most, "%s must be at most %d", field, most)
	}
	direction := func(field string, better v1alpha1.Direction) {
		refuse(better != "" && better != v1alpha1.Higher && better != v1alpha1.Lower, "%s.better must be higher or lower, not %q", field, better)
	}
	name := benchmark.Name
	refuse(name != "" && (len(name) > validation.LabelValueMaxLength || len(validation.IsDNS1123Subdomain(name)) > 0),
		"the name must be at most 63 lower-case letters, digits, hyphens and dots")
	refuse(spec.Pause != "" && spec.Pause.Or(-1) < 0, "pause %q is not a length of time, such as 30s", spec.Pause)
	refuse(spec.Timeout != "" && spec.Timeout.Or(0) <= 0, "timeout %q is not a length of time, such as 10m", spec.Timeout)
	count("warmups", spec.Warmups, 100)
	count("retries", spec.Retries, 10)
	count("reruns", ptr.Deref(spec.Reruns, 0), 10)
	count("parallelism", spec.Parallelism, math.MaxInt32)
	count("stopAfterFailures", ptr.Deref(spec.StopAfterFailures, 0), math.MaxInt32)
	direction("metric", spec.Metric.Better)
	for _, metric := range spec.CustomMetrics {
		direction("customMetrics", metric.Better)
	}
	if spec.Tuning != nil {
		for _, limit := range spec.Tuning.Limits {
			direction("tuning.limits.metric", limit.Metric.Better)
		}
	}
	return errors.Join(errs...)
}
