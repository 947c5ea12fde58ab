package placement

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/pool/selector"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// The default thresholds, in percent of allocatable CPU.
const (
	defaultLowCPU  = 20
	defaultHighCPU = 50
)

// withDefaults returns a placement's utilization with the defaults filled in. given may be nil.
func withDefaults(given *v1alpha1.Utilization) v1alpha1.Utilization {
	var u v1alpha1.Utilization
	if given != nil {
		u = *given
	}
	if !hasThresholds(u) && !u.Deviation {
		u.Low = v1alpha1.Percentages{corev1.ResourceCPU: defaultLowCPU}
		u.High = v1alpha1.Percentages{corev1.ResourceCPU: defaultHighCPU}
	}
	u.Source = cmp.Or(u.Source, v1alpha1.SourceRequests)
	u.Require = cmp.Or(u.Require, v1alpha1.ClassModerate)
	return u
}

func hasThresholds(u v1alpha1.Utilization) bool { return len(u.Low) > 0 || len(u.High) > 0 }

// validateUtilization checks a utilization that has its defaults.
func validateUtilization(u v1alpha1.Utilization) error {
	if u.Deviation && !hasThresholds(u) {
		return errors.New("deviation needs low or high")
	}
	sources := []v1alpha1.UsageSource{v1alpha1.SourceRequests, v1alpha1.SourceMetrics, v1alpha1.SourcePrometheus}
	if !slices.Contains(sources, u.Source) {
		return fmt.Errorf("unknown source %q: use Requests, Metrics or Prometheus", u.Source)
	}
	if u.Require != v1alpha1.ClassQuiet && u.Require != v1alpha1.ClassModerate {
		return fmt.Errorf("require is %q: use Quiet or Moderate", u.Require)
	}
	for _, name := range resourcesOf(u) {
		if err := validateThresholds(u, name); err != nil {
			return err
		}
	}
	return nil
}

func validateThresholds(u v1alpha1.Utilization, name corev1.ResourceName) error {
	if err := selector.CheckResource(name); err != nil {
		return err
	}
	standard := name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourcePods
	low := u.Low[name]
	high, hasHigh := u.High[name]
	switch {
	case !standard && u.Source == v1alpha1.SourceMetrics:
		return fmt.Errorf("the metrics API does not measure %s", name)
	case min(low, high) < 0 || max(low, high) > 100:
		return fmt.Errorf("the thresholds for %s must be from 0 to 100", name)
	case hasHigh && !u.Deviation && low > high:
		return fmt.Errorf("low is above high for %s", name)
	}
	return nil
}

// resourcesOf returns the sorted names of the resources that have a threshold.
func resourcesOf(u v1alpha1.Utilization) []corev1.ResourceName {
	names := slices.Collect(maps.Keys(u.Low))
	names = slices.AppendSeq(names, maps.Keys(u.High))
	slices.Sort(names)
	return slices.Compact(names)
}
