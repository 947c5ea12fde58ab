package report

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// maxCaptionKnobs is the most that a caption lists.
const maxCaptionKnobs = 10

// tuningProgress draws each search's proposals, with a line for the best value so far.
func tuningProgress(doc *results.Document) []chart {
	var charts []chart
	for _, s := range doc.Scenarios {
		if len(s.Search) > 0 {
			charts = append(charts, searchChart(s))
		}
	}
	return charts
}

func searchChart(s results.Scenario) chart {
	var samples []sample
	for _, p := range s.Search {
		samples = append(samples, sample{Point: p, x: float64(p.Run.Block)})
	}
	f := newFrame(samples, s.Unit)
	c := f.emptyChart(cmp.Or(s.Name, "Search"), s.Metric+" by proposal", func(x float64) string {
		return strconv.Itoa(int(x) + 1)
	})

	bestSoFar := line{Name: "best so far", Class: "series-0"}
	var best *sample
	var corners []dot
	for _, next := range samples {
		if best != nil {
			corners = append(corners, f.dot(next.x, best.Value, ""))
		}
		d := f.dot(next.x, next.Value, describe(next.Point, s.Unit)+" · "+describeKnobs(next.Run))
		d = flagBreach(d, s.Tuning, next.Run)
		bestSoFar.Dots = append(bestSoFar.Dots, d)
		if !d.Flagged && (best == nil || isBetter(next.Value, best.Value, s.Better)) {
			best = &next
			corners = append(corners, d)
			bestSoFar.Marks = append(bestSoFar.Marks, d)
		}
	}
	bestSoFar.Path = path(corners)
	c.Lines = []line{bestSoFar}
	c.Legend = c.Lines

	if best != nil {
		knobs := describeKnobs(best.Run)
		if changed := len(best.Run.Knobs); changed > maxCaptionKnobs {
			knobs = humanize.Count(changed, "knob") + " changed: point at its dot for them"
		}
		c.Caption = "Best single run: " + humanize.Value(best.Value, s.Unit) + " with " + knobs + ". "
	}
	if slices.ContainsFunc(bestSoFar.Dots, func(d dot) bool { return d.Flagged }) {
		c.Caption += "Hollow dots broke a limit, and do not count as the best."
	}
	return c
}

func isBetter(value, than float64, better v1alpha1.Direction) bool {
	if better == v1alpha1.Lower {
		return value < than
	}
	return value > than
}

func describeKnobs(r *results.RunRecord) string {
	return cmp.Or(humanize.Pairs(r.Knobs, ", "), "the defaults")
}
