package launch

import (
	"context"
	"errors"
	"slices"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/cli/localrun"
	"github.com/quietbench/quietbench/internal/cli/progress"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Local runs a plan's commands on this machine. If the context ends, the outcome is a failure with the runs so far.
func Local(ctx context.Context, p *plan.Plan, view results.View, show func(progress.State)) Outcome {
	name := p.Benchmark.Name
	series := localrun.NewSeries(ctx, p)
	listTrials := func() []v1alpha1.Trial { return series.Trials(context.WithoutCancel(ctx)) }
	soFar := interim{benchmark: p.Benchmark, view: view, listTrials: listTrials}
	err := series.Run(ctx, func(status v1alpha1.BenchmarkStatus) { show(soFar.stateAt(status)) })
	if ctx.Err() != nil {
		err = errors.New("interrupted, so the results are those of the runs so far")
	}
	trials := listTrials()
	outcome := Outcome{Name: name, Gated: isGated(p.Benchmark, view), Failure: err, LogTails: describeFailures(trials)}
	if !slices.ContainsFunc(trials, func(t v1alpha1.Trial) bool { return t.Status.Outcome == v1alpha1.OutcomeSucceeded }) {
		return outcome
	}
	doc := results.FromTrials(name, trials, p.ComparedMetrics()...)
	comparesNothing := len(p.Variants) > 1 && !slices.ContainsFunc(doc.Comparisons(), (*results.Comparison).HasResult)
	if comparesNothing && err == nil && !p.ChecksBuilds() {
		outcome = outcome.failing(errors.New("the commands have no result in common: to time them, add --parser none"))
	}
	return outcome.with(doc, view)
}
