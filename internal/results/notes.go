package results

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Notes have the clues, and what applies to the results as a whole: which images ran, and what was not checked,
// kept or gated.
func (d *Document) Notes() []string {
	notes := slices.Concat(d.clueNotes(), d.imageNotes())
	if unchecked := d.describeUnchecked(); unchecked != "" {
		notes = append(notes, unchecked)
	}
	notes = slices.Concat(notes, d.unverifiedNotes(), d.settingNotes(), d.outsideNotes(), d.helperNotes())
	notes = slices.Concat(notes, d.zoneNotes(), d.leftOutLogNotes(), d.omittedUsageNotes())
	if omitted := d.omittedMetrics(); len(omitted) > 0 {
		notes = append(notes, "a Trial cannot hold all results of a log, and some of these metrics were left out: "+
			strings.Join(omitted, ", "))
	}
	notes = slices.Concat(notes, d.unreservedNotes(), d.failedSetupNotes(), d.ignoredColumnNotes(), d.directionNotes())
	if d.Gated() {
		notes = slices.Concat(notes, d.baselineNotes(), d.absentVariantNotes(), d.ungatedNotes())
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
		lacksAgent := func(n v1alpha1.NodeRecord) bool { return n.Noise == nil && !n.Unreserved }
		return isTrial && slices.ContainsFunc(r.Nodes, lacksAgent)
	})
	if unchecked == 0 {
		return ""
	}
	return fmt.Sprintf("noise was not checked in %d of %s, as no agent measured the node",
		unchecked, humanize.Count(len(runs), "run"))
}

// unverifiedNotes counts the runs whose back end could not tell whether the node took their settings.
func (d *Document) unverifiedNotes() []string {
	runs := d.countedRuns()
	unverified := lo.CountBy(runs, func(r *RunRecord) bool {
		return slices.ContainsFunc(r.Nodes, func(n v1alpha1.NodeRecord) bool { return n.SettingsUnverified })
	})
	if unverified == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the settings were not verified in %d of %s: "+
		"the Node Tuning Operator reads no value back, and TuneD skips what a node lacks",
		unverified, humanize.Count(len(runs), "run"))}
}

// zoneNotes names the variants whose runs were not all in the same zones.
func (d *Document) zoneNotes() []string {
	var variants, zones []string
	for _, runs := range lo.PartitionBy(d.countedRuns(), func(r *RunRecord) string { return r.Variant }) {
		used := Distinct(runs, func(r *RunRecord) string { return strings.Join(r.zones(), " + ") })
		if len(used) > 1 {
			variants = append(variants, runs[0].Variant)
			zones = append(zones, used...)
		}
	}
	if len(variants) == 0 {
		return nil
	}
	slices.Sort(variants)
	slices.Sort(zones)
	return []string{fmt.Sprintf("these variants' values mix runs from different zones (%s): %s",
		humanize.FirstFew(slices.Compact(zones)), humanize.FirstFew(variants))}
}

func (d *Document) leftOutLogNotes() []string {
	runs := d.countedRuns()
	partial := lo.CountBy(runs, func(r *RunRecord) bool { return r.Reason == v1alpha1.ReasonLogsLeftOut })
	if partial == 0 {
		return nil
	}
	return []string{fmt.Sprintf("in %d of %s, the logs of pods that went on after their workload had ended were left out",
		partial, humanize.Count(len(runs), "run"))}
}

func (d *Document) omittedUsageNotes() []string {
	runs := d.countedRuns()
	partial := lo.CountBy(runs, func(r *RunRecord) bool {
		return slices.ContainsFunc(r.Nodes, func(n v1alpha1.NodeRecord) bool { return n.UsageOmitted > 0 })
	})
	if partial == 0 {
		return nil
	}
	return []string{fmt.Sprintf("in %d of %s, a node had more containers than its agent can report the usage of",
		partial, humanize.Count(len(runs), "run"))}
}

func (d *Document) directionNotes() []string {
	isGuessed := func(s *Scenario) bool {
		points := s.baseline().Points
		return s.Better == v1alpha1.Higher && len(points) > 0 && points[0].Run.DirectionUnknown
	}
	if !slices.ContainsFunc(d.Results(), isGuessed) {
		return nil
	}
	return []string{"the file does not say which way is better, and higher is assumed: for times or costs, add --minimize"}
}

// failedSetupNotes counts the blocks that have ended with nothing but setups.
func (d *Document) failedSetupNotes() []string {
	type blockKey struct {
		scenario, node string
		number         int32
	}
	current := lo.Reject(lo.ToSlicePtr(d.Runs), func(r *RunRecord, _ int) bool { return r.Superseded })
	blocks := lo.PartitionBy(current, func(r *RunRecord) blockKey { return blockKey{r.Scenario, r.Node, r.Block} })
	isEndedSetup := func(r *RunRecord) bool { return r.Purpose == v1alpha1.PurposeSetup && r.Outcome != "" }
	lost := lo.Filter(blocks, func(runs []*RunRecord, _ int) bool { return lo.EveryBy(runs, isEndedSetup) })
	if len(lost) == 0 {
		return nil
	}
	note := humanize.Count(len(lost), "block") + " got no further than the setup"
	if cause := lo.LastOrEmpty(lost[0]).Message; cause != "" {
		note += fmt.Sprintf(" (%.200s)", cause)
	}
	return []string{note}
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
	isFleet := d.IsFleet()
	for _, s := range d.Results() {
		// A fleet's nodes are judged also without a limit.
		gated[s.Name+"\n"+s.ResultID()] = d.gates(s) || isFleet && !s.HasComparisons()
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

// everyResult analyses the runs by all metrics of their logs. Usage shows as clues.
func (d *Document) everyResult() []*Scenario {
	names := d.metricNames(func(m v1alpha1.Metric) bool { return !IsUsage(m) })
	all := New(d.Name, d.Runs, d.metricsWith(names))
	if d.earlier == nil {
		return all.Results()
	}
	if against, err := all.Against(d.earlier); err == nil {
		return against.Results()
	}
	// Some other metric has changed its unit. It is still named as not checked.
	return all.Results()
}

// metricNames lists the names of the counted runs' metrics of one kind.
func (d *Document) metricNames(isWanted func(v1alpha1.Metric) bool) []string {
	var names []string
	for _, r := range d.countedRuns() {
		for _, m := range r.Metrics {
			if isWanted(m) {
				names = append(names, m.Name)
			}
		}
	}
	return lo.Uniq(names)
}

// metricsWith returns the document's own metrics, and then those of these names.
func (d *Document) metricsWith(names []string) []v1alpha1.ComparedMetric {
	metrics := slices.Clone(d.Metrics)
	for _, name := range names {
		metrics = append(metrics, v1alpha1.ComparedMetric{MetricSelector: v1alpha1.MetricSelector{Name: name}})
	}
	return metrics
}
