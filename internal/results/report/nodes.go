package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// fleet has a row for each node, with a dot for each scenario.
type fleet struct {
	Changes axis
	Zero    float64
	Rows    []fleetRow
}

type fleetRow struct {
	Name, Furthest string
	Runs           int
	Outlier        bool
	Dots           []dot
}

func newFleet(doc *results.Document) fleet {
	type entry struct {
		results.Node
		scenario string
	}
	var entries []entry
	var changes []float64
	for _, s := range doc.Scenarios {
		for _, n := range s.Nodes {
			entries, changes = append(entries, entry{n, s.Name}), append(changes, n.Relative-1)
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.Name, b.Name) })
	f := fleet{Changes: changeAxis(changes)}
	f.Zero = f.Changes.at(0)
	for _, same := range results.GroupBy(entries, func(e entry) string { return e.Name }) {
		r, furthest := fleetRow{Name: same[0].Name}, 1.0
		for _, e := range same {
			r.Runs, r.Outlier = r.Runs+e.Runs, r.Outlier || e.Outlier
			if math.Abs(e.Relative-1) > math.Abs(furthest-1) {
				furthest = e.Relative
			}
			title := strings.TrimSpace(e.scenario + " " + results.FormatChange(e.Relative))
			r.Dots = append(r.Dots, dot{X: f.Changes.at(e.Relative - 1), Flagged: e.Outlier, Title: title})
		}
		r.Furthest = results.FormatChange(furthest)
		f.Rows = append(f.Rows, r)
	}
	return f
}

// provenance says what the counted runs ran on.
type provenance struct {
	Nodes      []nodeFacts
	Containers [][4]string
	Settings   [][2]string
	Parsers    string
}

type nodeFacts struct{ Name, CPU, Governor, Kernel, Noise string }

func newProvenance(doc *results.Document) provenance {
	var p provenance
	var runs []*results.Run
	var nodes []v1alpha1.NodeRecord
	for _, m := range measures(doc) {
		for _, point := range m.points {
			r := point.Run
			runs, nodes = append(runs, r), append(nodes, r.Nodes...)
			for _, c := range r.Containers {
				name := c.Name
				if c.Injected {
					name += " (injected)"
				}
				p.Containers = append(p.Containers, [4]string{name, c.Image, c.ImageID, strings.TrimPrefix(string(c.QOSClass)+", limits: "+results.Limits(c), ", ")})
			}
			for _, n := range r.Nodes {
				settings := cmp.Or(results.FormatPairs(n.Settings, "\n"), "as found")
				if n.CachesDropped {
					settings += "\ncaches dropped before each run"
				}
				if r.Profile != "" {
					p.Settings = append(p.Settings, [2]string{r.Profile, settings})
				}
			}
			if len(r.Knobs) > 0 {
				p.Settings = append(p.Settings, [2]string{r.Profile + ", the tuner's choice", results.FormatPairs(r.Knobs, "\n")})
			}
		}
	}
	p.Containers, p.Settings = unique(p.Containers), unique(p.Settings)
	p.Parsers = strings.Join(results.Distinct(runs, func(r *results.Run) string {
		if r.Parser == parse.None {
			return "the run's duration, as no tool's log was read"
		}
		return r.Parser
	}), "; ")
	slices.SortStableFunc(nodes, func(a, b v1alpha1.NodeRecord) int { return cmp.Compare(a.Name, b.Name) })
	for _, records := range results.GroupBy(nodes, func(n v1alpha1.NodeRecord) string { return n.Name }) {
		p.Nodes = append(p.Nodes, newNodeFacts(records))
	}
	return p
}

func unique[T comparable](items []T) []T {
	var firsts []T
	for _, same := range results.GroupBy(items, func(item T) T { return item }) {
		firsts = append(firsts, same[0])
	}
	return firsts
}

func newNodeFacts(records []v1alpha1.NodeRecord) nodeFacts {
	all := func(fact func(v1alpha1.NodeRecord) string) string {
		return cmp.Or(strings.Join(results.Distinct(records, fact), ", "), "-")
	}
	var foreign, steal, throttled float64
	unchecked := 0
	for _, r := range records {
		if r.Noise == nil {
			unchecked++
			continue
		}
		foreign, steal, throttled = max(foreign, r.Noise.ForeignCPUPercent), max(steal, r.Noise.StealPercent), max(throttled, r.Noise.ThrottledPercent)
	}
	noise := fmt.Sprintf("foreign CPU %.1f%%, steal %.1f%%, throttled %.1f%%", foreign, steal, throttled)
	if unchecked == len(records) {
		noise = "not checked"
	} else if unchecked > 0 {
		noise += "; not checked in " + results.Count(unchecked, "run")
	}
	return nodeFacts{
		Name: records[0].Name, Noise: noise,
		CPU:      all(func(n v1alpha1.NodeRecord) string { return n.Machine.CPUModel }),
		Governor: all(func(n v1alpha1.NodeRecord) string { return n.Machine.Governor }),
		Kernel:   all(func(n v1alpha1.NodeRecord) string { return n.Kernel }),
	}
}
