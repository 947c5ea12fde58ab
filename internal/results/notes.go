package results

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Notes say what applies to the results as a whole: which images ran, and what was not checked, kept or gated.
func (d *Document) Notes() []string {
	notes := d.imageNotes()
	if unchecked := d.describeUnchecked(); unchecked != "" {
		notes = append(notes, unchecked)
	}
	if omitted := d.omittedMetrics(); len(omitted) > 0 {
		notes = append(notes, "a Trial cannot hold all results of a log, and some of these metrics were left out: "+
			strings.Join(omitted, ", "))
	}
	if d.Gated() {
		notes = slices.Concat(notes, d.baselineNotes(), d.absentVariantNotes(), d.ignoredColumnNotes(), d.ungatedNotes())
	}
	return notes
}

// countedRuns are those that gave any result a value.
func (d *Document) countedRuns() []*RunRecord {
	var runs []*RunRecord
	for _, s := range d.Results() {
		for _, v := range s.Variants {
			for _, p := range v.Points {
				runs = append(runs, p.Run)
			}
		}
	}
	return lo.Uniq(runs)
}

// describeUnchecked is empty if an agent measured the noise of every run in a cluster.
func (d *Document) describeUnchecked() string {
	runs := d.countedRuns()
	unchecked := lo.CountBy(runs, func(r *RunRecord) bool {
		isTrial := r.Benchmark != ""
		return isTrial && slices.ContainsFunc(r.Nodes, func(n v1alpha1.NodeRecord) bool { return n.Noise == nil })
	})
	if unchecked == 0 {
		return ""
	}
	return fmt.Sprintf("noise was not checked in %d of %s, as no agent measured the node",
		unchecked, humanize.Count(len(runs), "run"))
}

func (d *Document) omittedMetrics() []string {
	names := lo.FlatMap(d.countedRuns(), func(r *RunRecord, _ int) []string { return r.OmittedMetrics })
	slices.Sort(names)
	return slices.Compact(names)
}

// baselineNotes names the absolute limits that a baseline breaks. That fails no gate, or no fix could pass.
func (d *Document) baselineNotes() []string {
	var notes []string
	for _, s := range d.Results() {
		if s.HasComparisons() && s.baseline().Comparison == nil {
			if breach := s.describeBreach(s.baseline()); breach != "" {
				notes = append(notes, "the baseline is not gated, and "+breach)
			}
		}
	}
	return notes
}

// ungatedNotes names the metrics that the runs have and the gate ignores, and those of them that are worse.
func (d *Document) ungatedNotes() []string {
	gated := map[string]bool{}
	for _, s := range d.Results() {
		gated[s.Name+"\n"+s.ResultID()] = d.gates(s)
	}
	var names, worse []string
	for _, s := range d.everyResult() {
		if s.Metric == "" || gated[s.Name+"\n"+s.ResultID()] {
			continue
		}
		names = append(names, s.Metric)
		for _, v := range s.Variants {
			if c := v.Comparison; c != nil && c.Verdict == Worse {
				worse = append(worse, fmt.Sprintf("%s is not gated, and %s is worse in it: %s",
					s.ResultID(), s.FullName(&v), c.Change()))
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	return append(worse, "the gate did not check all results of: "+strings.Join(lo.Uniq(names), ", "))
}

// everyResult analyses the runs by all metrics that they have.
func (d *Document) everyResult() []*Scenario {
	metrics := slices.Clone(d.Metrics)
	var names []string
	for _, r := range d.countedRuns() {
		for _, m := range r.Metrics {
			names = append(names, m.Name)
		}
	}
	for _, name := range lo.Uniq(names) {
		metrics = append(metrics, v1alpha1.ComparedMetric{MetricSelector: v1alpha1.MetricSelector{Name: name}})
	}
	all := New(d.Name, d.Runs, metrics)
	if d.earlier == nil {
		return all.Results()
	}
	if against, err := all.Against(d.earlier); err == nil {
		return against.Results()
	}
	// Some other metric has changed its unit. It is still named as not checked.
	return all.Results()
}
