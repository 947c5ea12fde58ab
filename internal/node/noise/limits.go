package noise

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Limits are the most noise that is accepted.
type Limits struct {
	// ForeignCores is the most CPU use above the idle level. 0 stands for defaultCores.
	ForeignCores float64
	// ForeignCPUPercent, if set, replaces ForeignCores. It is a share of the node, idle level included.
	ForeignCPUPercent *float64
	// ForeignIOPS is the most disk use above the idle level. 0 turns the check off.
	ForeignIOPS float64
	// Steal is a percentage, as are the next two.
	Steal float64
	// Pressure applies to an idle node only: a benchmark makes pressure of its own.
	Pressure float64
	// Throttled applies to a run only.
	Throttled float64
	// Ignored has patterns for the names of sources that never count.
	Ignored []string
}

// defaultCores is a twentieth of the node, and at most half a core.
func defaultCores(cpus int) float64 { return min(0.5, float64(cpus)/20) }

func (l Limits) cores(cpus int) float64 {
	if l.ForeignCores > 0 {
		return l.ForeignCores
	}
	return defaultCores(cpus)
}

// Ignores reports whether the pod, service or thread of that name never counts.
func (l Limits) Ignores(name string) bool {
	return slices.ContainsFunc(l.Ignored, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // The patterns were validated.
		return matched
	})
}

// judgement is a span's noise, and a sentence for each limit that it exceeded.
type judgement struct {
	span    *span
	foreign foreignUse
	pods    Pods

	noise    v1alpha1.Noise
	exceeded []string
}

// judge checks the limits that hold both before and during a run.
func judge(s *span, foreign foreignUse, pods Pods, idle Level, limits Limits) *judgement {
	j := &judgement{span: s, foreign: foreign, pods: pods, noise: s.noise(foreign)}
	j.checkCPU(idle.cores.within(s.load(foreign.cpu)), limits)
	idleIOPS := idle.iops.within(s.load(foreign.disk))
	if limits.ForeignIOPS > 0 && j.noise.ForeignIOPS > idleIOPS+limits.ForeignIOPS {
		j.report(j.diskUsers, "foreign disk use was %g IOPS (the limit is %g above the idle level of %.0f)",
			j.noise.ForeignIOPS, limits.ForeignIOPS, idleIOPS)
	}
	otherGuests := func() string { return "the hypervisor's other guests" }
	j.checkPercent("CPU steal", j.noise.StealPercent, limits.Steal, otherGuests)
	return j
}

func (j *judgement) checkCPU(idleCores float64, limits Limits) {
	j.noise.IdleCores = roundTo(idleCores, 1000)
	if limits.ForeignCPUPercent != nil {
		j.checkPercent("foreign CPU use", j.noise.ForeignCPUPercent, *limits.ForeignCPUPercent, j.cpuUsers)
		return
	}
	limit := limits.cores(j.span.cpus)
	if j.noise.ForeignCores > roundTo(idleCores+limit, 1000) {
		j.report(j.cpuUsers, "foreign CPU use was %.2f cores (the limit is %g above the idle level of %.2f)",
			j.noise.ForeignCores, limit, idleCores)
	}
}

func (j *judgement) checkPercent(what string, percent, limit float64, culprits func() string) {
	if percent > limit {
		j.report(culprits, "%s was %g percent (the limit is %g)", what, percent, limit)
	}
}

func (j *judgement) report(culprits func() string, format string, args ...any) {
	sentence := fmt.Sprintf(format, args...)
	if names := culprits(); names != "" {
		sentence += ", from " + names
	}
	j.exceeded = append(j.exceeded, sentence)
}

func (j *judgement) cpuUsers() string { return j.describeLargest(j.foreign.cpu, "%s (%.2f cores)") }

func (j *judgement) diskUsers() string { return j.describeLargest(j.foreign.disk, "%s (%.0f IOPS)") }

func (j *judgement) describeLargest(used usage, format string) string {
	var parts []string
	for _, source := range used.largest() {
		parts = append(parts, fmt.Sprintf(format, source.describe(j.pods), j.span.perSecond(used[source])))
	}
	return strings.Join(parts, " and ")
}
