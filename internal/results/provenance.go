package results

import (
	"cmp"
	"slices"
	"strings"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// conditions should be the same on both sides of a comparison.
var conditions = []struct {
	name string
	of   func(*RunRecord) []string
}{
	{"CPU model", (*RunRecord).CPUModels},
	{"kernel", (*RunRecord).Kernels},
	{"zone", (*RunRecord).zones},
	{"CPU set", (*RunRecord).cpuSets},
	{"QoS class", (*RunRecord).qosClasses},
	{"resource limits", (*RunRecord).resourceLimits},
	{"injected containers", (*RunRecord).injectedContainers},
}

// warnOfUnlikeConditions warns of each condition that both sides record and do not share.
func (c *Comparison) warnOfUnlikeConditions(baseline, contender []Point) {
	for _, condition := range conditions {
		describe := func(p Point) string { return strings.Join(condition.of(p.Run), ", ") }
		ofBaseline, ofContender := Distinct(baseline, describe), Distinct(contender, describe)
		bothRecord := len(ofBaseline) > 0 && len(ofContender) > 0
		if bothRecord && !slices.Equal(ofBaseline, ofContender) {
			c.warn("the sides differ in %s: the baseline has %s, the variant %s",
				condition.name, humanize.FirstFew(ofBaseline), humanize.FirstFew(ofContender))
		}
	}
}

// CPUModels lists those of the run's nodes.
func (r *RunRecord) CPUModels() []string {
	return Distinct(r.Nodes, func(n v1alpha1.NodeRecord) string { return n.Machine.CPUModel })
}

// Kernels lists the kernel versions of the run's nodes.
func (r *RunRecord) Kernels() []string {
	return Distinct(r.Nodes, func(n v1alpha1.NodeRecord) string { return n.Kernel })
}

// Images lists those of the run's containers, by digest where it is known.
func (r *RunRecord) Images() []string {
	return Distinct(r.Containers, func(c v1alpha1.ContainerRecord) string { return cmp.Or(c.ImageID, c.Image) })
}

func (r *RunRecord) zones() []string {
	return Distinct(r.Nodes, func(n v1alpha1.NodeRecord) string { return n.Zone })
}

func (r *RunRecord) cpuSets() []string {
	return Distinct(r.Nodes, func(n v1alpha1.NodeRecord) string {
		if n.Noise == nil {
			return ""
		}
		return n.Noise.CPUSet
	})
}

func (r *RunRecord) qosClasses() []string {
	return Distinct(r.Containers, func(c v1alpha1.ContainerRecord) string { return string(c.QOSClass) })
}

func (r *RunRecord) resourceLimits() []string { return Distinct(r.Containers, DescribeLimits) }

func (r *RunRecord) injectedContainers() []string {
	return Distinct(r.Containers, func(c v1alpha1.ContainerRecord) string {
		if c.Injected {
			return c.Name
		}
		return "none"
	})
}

// DescribeLimits writes a container's resource limits.
func DescribeLimits(c v1alpha1.ContainerRecord) string {
	limits := map[string]string{}
	for name, quantity := range c.Limits {
		limits[string(name)] = quantity.String()
	}
	return cmp.Or(humanize.Pairs(limits, " "), "none")
}

// Distinct returns the different values that the records have in one field, sorted, without the empty one.
func Distinct[T any](records []T, field func(T) string) []string {
	var values []string
	for _, record := range records {
		if value := field(record); value != "" {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}
