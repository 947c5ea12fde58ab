package outcome

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// ParsedLog is the metrics in a trial's log, and the parser that read them.
type ParsedLog struct {
	Parser  string
	Metrics []v1alpha1.Metric
}

// ParseLog reads the log of a trial that ended well. The metric to compare by comes first and those
// with a limit next, so that maxMetrics never cuts them off. With an error there are no metrics.
func (o *Observation) ParseLog(log io.Reader) (ParsedLog, error) {
	tool, metrics, err := parse.Log(log, o.Plan.Parser)
	switch {
	case errors.Is(err, parse.ErrNoTool):
		tool = parse.None
		metrics = []v1alpha1.Metric{{Name: "duration", Value: o.duration().Seconds(), Unit: "s", Better: v1alpha1.Lower}}
	case err != nil:
		return ParsedLog{Parser: tool}, err
	}

	parsed := ParsedLog{Parser: tool}
	kept := map[int]bool{}
	keep := func(i int) {
		if !kept[i] && len(kept) < maxMetrics {
			kept[i] = true
			parsed.Metrics = append(parsed.Metrics, metrics[i])
		}
	}
	for position, wanted := range o.Plan.RequiredMetrics() {
		i := slices.IndexFunc(metrics, wanted.Matches)
		if i < 0 {
			return ParsedLog{Parser: tool}, missingMetric(position, tool, metrics)
		}
		keep(i)
	}
	for i := range metrics {
		keep(i)
	}
	parsed.Metrics[0].Better = cmp.Or(o.Plan.Headline().Better, parsed.Metrics[0].Better)
	return parsed, nil
}

// missingMetric returns the error for a position in the plan's Metrics.
func missingMetric(position int, tool string, found []v1alpha1.Metric) error {
	field := "spec.metric"
	if position > 0 {
		field = fmt.Sprintf("spec.tuning.limits[%d].metric", position-1)
	}
	var names []string
	for _, metric := range found {
		names = append(names, metric.Name)
	}
	return fmt.Errorf("no metric matches %s: parser %s found %s", field, tool, strings.Join(slices.Compact(names), ", "))
}

// duration returns the time from the first result container's start to the last one's end, in whole seconds.
func (o *Observation) duration() time.Duration {
	var first, last time.Time
	for _, pod := range o.Pods {
		main := o.resultContainer(pod)
		if main == nil || main.State.Terminated == nil {
			continue
		}
		ended := main.State.Terminated
		if first.IsZero() || ended.StartedAt.Time.Before(first) {
			first = ended.StartedAt.Time
		}
		if ended.FinishedAt.After(last) {
			last = ended.FinishedAt.Time
		}
	}
	return last.Sub(first)
}
