package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// conditions are what should be the same on both sides of a comparison.
var conditions = []struct {
	name string
	of   func(*Run) []string
}{
	{"CPU model", cpuModels},
	{"kernel", kernels},
	{"CPU set", func(r *Run) []string {
		return nodeFacts(r, func(n v1alpha1.NodeRecord) string { return cmp.Or(n.Noise, &v1alpha1.Noise{}).CPUSet })
	}},
	{"QoS class", func(r *Run) []string {
		return containerFacts(r, func(c v1alpha1.ContainerRecord) string { return string(c.QOSClass) })
	}},
	{"resource limits", func(r *Run) []string { return containerFacts(r, Limits) }},
	{"injected containers", func(r *Run) []string {
		return containerFacts(r, func(c v1alpha1.ContainerRecord) string {
			if c.Injected {
				return c.Name
			}
			return "none"
		})
	}},
}

func cpuModels(r *Run) []string {
	return nodeFacts(r, func(n v1alpha1.NodeRecord) string { return n.Machine.CPUModel })
}

func kernels(r *Run) []string {
	return nodeFacts(r, func(n v1alpha1.NodeRecord) string { return n.Kernel })
}

// Limits writes a container's resource limits.
func Limits(c v1alpha1.ContainerRecord) string {
	limits := map[string]string{}
	for name, quantity := range c.Limits {
		limits[string(name)] = quantity.String()
	}
	return cmp.Or(FormatPairs(limits, " "), "none")
}

func nodeFacts(r *Run, fact func(v1alpha1.NodeRecord) string) []string {
	return Distinct(r.Nodes, fact)
}

func containerFacts(r *Run, fact func(v1alpha1.ContainerRecord) string) []string {
	return Distinct(r.Containers, fact)
}

// Distinct returns the different facts of the items, sorted, without the empty one.
func Distinct[T any](items []T, fact func(T) string) []string {
	var facts []string
	for _, item := range items {
		if f := fact(item); f != "" {
			facts = append(facts, f)
		}
	}
	slices.Sort(facts)
	return slices.Compact(facts)
}

// differences warns of each condition that both sides record and do not share.
func differences(baseline, variant []Point) []string {
	var warnings []string
	for _, c := range conditions {
		of := func(p Point) string { return strings.Join(c.of(p.Run), ", ") }
		theirs, ours := Distinct(baseline, of), Distinct(variant, of)
		if len(theirs) > 0 && len(ours) > 0 && !slices.Equal(theirs, ours) {
			warnings = append(warnings, fmt.Sprintf("the sides differ in %s: the baseline has %s, the variant %s", c.name, someOf(theirs), someOf(ours)))
		}
	}
	return warnings
}

// someOf lists the first few.
func someOf(names []string) string {
	const shown = 3
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], "; "), len(names)-shown)
	}
	return strings.Join(names, "; ")
}
