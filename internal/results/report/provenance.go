package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// provenance says what the counted runs ran on.
type provenance struct {
	Nodes      []nodeFacts
	Containers []containerFacts
	Profiles   []profileFacts
	Parsers    string
}

// HasManyNodes reports whether their table is folded away.
func (p provenance) HasManyNodes() bool { return len(p.Nodes) > maxOpenRows }

type (
	nodeFacts      struct{ Name, Zone, CPU, Governor, Kernel, Noise string }
	containerFacts struct{ Name, Image, Digest, Resources string }
	profileFacts   struct{ Name, Settings string }
)

func newProvenance(doc *results.Document) provenance {
	var p provenance
	var runs []*results.RunRecord
	var nodes []v1alpha1.NodeRecord
	for _, m := range byMetric(doc) {
		for _, point := range m.points {
			runs = append(runs, point.Run)
			nodes = append(nodes, point.Run.Nodes...)
			p.Containers = append(p.Containers, containersOf(point.Run)...)
			p.Profiles = append(p.Profiles, profilesOf(point.Run)...)
		}
	}
	p.Containers = lo.Uniq(p.Containers)
	p.Profiles = lo.Uniq(p.Profiles)
	p.Parsers = strings.Join(results.Distinct(runs, describeParser), "; ")
	slices.SortStableFunc(nodes, func(a, b v1alpha1.NodeRecord) int { return cmp.Compare(a.Name, b.Name) })
	for _, sameNode := range lo.PartitionBy(nodes, func(n v1alpha1.NodeRecord) string { return n.Name }) {
		p.Nodes = append(p.Nodes, newNodeFacts(sameNode))
	}
	return p
}

func describeParser(r *results.RunRecord) string {
	if r.Parser == parse.None {
		return "the run's duration, as no tool's log was read"
	}
	return r.Parser
}

func containersOf(r *results.RunRecord) []containerFacts {
	var all []containerFacts
	for _, c := range r.Containers {
		facts := containerFacts{Name: c.Name, Image: c.Image, Digest: c.ImageID}
		if c.Injected {
			facts.Name += " (injected)"
		}
		if c.QOSClass != "" {
			facts.Resources = string(c.QOSClass) + ", "
		}
		facts.Resources += "limits: " + results.DescribeLimits(c)
		all = append(all, facts)
	}
	return all
}

func profilesOf(r *results.RunRecord) []profileFacts {
	var all []profileFacts
	for _, n := range r.Nodes {
		settings := cmp.Or(humanize.Pairs(n.Settings, "\n"), "as found")
		if n.SettingsUnverified {
			settings = strings.TrimSpace("asked for, and not verified\n" + humanize.Pairs(r.Settings, "\n"))
		} else if len(n.Settings) > 0 {
			settings = "as read back\n" + settings
		}
		for _, name := range n.SkippedSettings {
			settings += "\n" + name + " was skipped: the node lacks it"
		}
		if n.CachesDropped {
			settings += "\ncaches dropped before each run"
		}
		if r.Profile != "" {
			all = append(all, profileFacts{Name: r.Profile, Settings: settings})
		}
	}
	if len(r.Knobs) > 0 {
		all = append(all, profileFacts{Name: r.Profile + ", the tuner's choice", Settings: humanize.Pairs(r.Knobs, "\n")})
	}
	return all
}

// newNodeFacts takes the records of one node, one from each run.
func newNodeFacts(records []v1alpha1.NodeRecord) nodeFacts {
	list := func(field func(v1alpha1.NodeRecord) string) string {
		return cmp.Or(strings.Join(results.Distinct(records, field), ", "), "-")
	}
	return nodeFacts{
		Name:     records[0].Name,
		Zone:     list(func(n v1alpha1.NodeRecord) string { return n.Zone }),
		CPU:      list(func(n v1alpha1.NodeRecord) string { return n.Machine.CPUModel }),
		Governor: list(func(n v1alpha1.NodeRecord) string { return n.Machine.Governor }),
		Kernel:   list(func(n v1alpha1.NodeRecord) string { return n.Kernel }),
		Noise:    describeMostNoise(records),
	}
}

func describeMostNoise(records []v1alpha1.NodeRecord) string {
	var foreign, steal, throttled float64
	unchecked := 0
	for _, r := range records {
		if r.Noise == nil {
			unchecked++
			continue
		}
		foreign = max(foreign, r.Noise.ForeignCPUPercent)
		steal = max(steal, r.Noise.StealPercent)
		throttled = max(throttled, r.Noise.ThrottledPercent)
	}
	if unchecked == len(records) {
		return "not checked"
	}
	text := fmt.Sprintf("foreign CPU %.1f%%, steal %.1f%%, throttled %.1f%%", foreign, steal, throttled)
	if unchecked > 0 {
		text += "; not checked in " + humanize.Count(unchecked, "run")
	}
	return text
}
