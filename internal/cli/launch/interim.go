package launch

import (
	"time"

	"github.com/quietbench/quietbench/internal/cli/progress"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// restPerAnalysis keeps the share of the time that goes into comparing a growing number of Trials small.
const restPerAnalysis = 20

// interim follows the comparison of a Benchmark that still runs.
type interim struct {
	benchmark *v1alpha1.Benchmark
	view      results.View
	// listTrials returns none if they cannot be listed.
	listTrials func() []v1alpha1.Trial

	// text is the comparison when so many trials had succeeded.
	text      string
	succeeded int32
	notBefore time.Time
}

func (i *interim) stateAt(status v1alpha1.BenchmarkStatus) progress.State {
	state := progress.State{Name: i.benchmark.Name, Status: status}
	if state.HasEnded() {
		return state
	}
	if status.Bisect != nil {
		state.SoFar = status.Bisect.Message
		return state
	}
	if now := time.Now(); status.Trials.Succeeded != i.succeeded && !now.Before(i.notBefore) {
		i.succeeded = status.Trials.Succeeded
		i.text = i.describe()
		i.notBefore = now.Add(max(time.Second, restPerAnalysis*time.Since(now)))
	}
	state.SoFar = i.text
	return state
}

func (i *interim) describe() string {
	doc := results.FromTrials(i.benchmark.Name, i.listTrials(), results.MetricsOf(&i.benchmark.Spec)...)
	viewed, err := i.view.Apply(doc)
	if err != nil {
		// The baseline may not have run yet. The final comparison reports an error that lasts.
		return ""
	}
	return viewed.DescribeWorst()
}
