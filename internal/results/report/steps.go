package report

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/internal/results/history"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// minBuildsForSteps keeps a comparison of a few rival builds from being read as a sequence.
	minBuildsForSteps = 5
	// maxStepCharts bounds the page. The table has the steps of all results.
	maxStepCharts = 6
	// minLabelDistance is the room, in percent of a chart's width, that a step's label needs.
	minLabelDistance = 8
)

// steps is the section on a sequence of builds.
type steps struct {
	Headline string
	Charts   []chart
	Table    summary
}

// stepMark is a step's place in a chart. Its label is empty where it would touch the one before.
type stepMark struct {
	dot
	Verdict, Label string
}

// newSteps returns nil if the document is not a sequence of builds.
func newSteps(doc *results.Document) *steps {
	if doc.History == nil && history.CountBuilds(doc) < minBuildsForSteps {
		return nil
	}
	timeline, err := history.TimelineOf(doc)
	if err != nil {
		return &steps{Headline: "No steps are shown: " + err.Error() + "."}
	}
	s := &steps{Headline: timeline.Headline(), Table: summary{Notes: timeline.Notes}}
	s.Table.Header, s.Table.Rows = format.StepCells(timeline)
	all := timeline.Results()
	for _, result := range lo.Slice(all, 0, maxStepCharts) {
		s.Charts = append(s.Charts, stepChart(timeline, result))
	}
	if more := len(all) - len(s.Charts); more > 0 {
		s.Table.Notes = append(s.Table.Notes, "not drawn: "+humanize.Count(more, "more result"))
	}
	return s
}

// stepChart draws a line that moves only at steps. Raw values are not drawn, as they drift from day to day.
func stepChart(timeline history.Timeline, result string) chart {
	levels := timeline.Levels(result)
	var positions, changes []float64
	for i, level := range levels {
		positions = append(positions, float64(i))
		changes = append(changes, level.Level-1, lo.FromPtrOr(level.Measured, level.Level)-1)
	}
	builds := spanning(0, positions[len(positions)-1], false)
	f := frame{x: builds, y: changeAxis(changes), xValues: positions, width: wideChartWidth}
	c := f.emptyChart(result, "change since "+shortenLabel(timeline.Builds[0].Name), func(x float64) string {
		build := timeline.Builds[int(x)]
		return shortenLabel(build.Name) + describeDate(build)
	})
	confirmed := line{Name: "steps", Class: "series-0"}
	var corners []dot
	labelledAt := -float64(minLabelDistance)
	for i, level := range levels {
		x := positions[i]
		build := timeline.Builds[i]
		if level.Measured != nil {
			title := fmt.Sprintf("%s%s: %s against %s",
				build.Name, describeDate(build), results.DescribeChange(level.Change), build.Reference)
			confirmed.Dots = append(confirmed.Dots, f.dot(x, *level.Measured-1, title))
		}
		if i > 0 && !level.Creeps {
			corners = append(corners, f.dot(x, levels[i-1].Level-1, ""))
		}
		corners = append(corners, f.dot(x, level.Level-1, ""))
		if level.Step == nil {
			continue
		}
		mark := stepMark{dot: f.dot(x, level.Level-1, history.Describe(*level.Step)), Verdict: level.Step.Verdict}
		if mark.X-labelledAt >= minLabelDistance {
			mark.Label = shortenLabel(build.Name)
			labelledAt = mark.X
		}
		c.Steps = append(c.Steps, mark)
	}
	confirmed.Path = path(slices.Compact(corners))
	c.Lines = []line{confirmed}
	return c
}

// describeDate is empty for a build without a time.
func describeDate(build v1alpha1.BuildSummary) string {
	if build.Time == nil {
		return ""
	}
	return build.Time.UTC().Format(" · 2 Jan")
}
