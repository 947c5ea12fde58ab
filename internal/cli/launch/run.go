package launch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/cli/cluster"
	"github.com/quietbench/quietbench/internal/cli/progress"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// cleanupTimeout bounds the requests that go on after Ctrl-C.
	cleanupTimeout = time.Minute
	inBackground   = client.PropagationPolicy(metav1.DeletePropagationBackground)
)

// Run is a Benchmark that a command follows.
type Run struct {
	// Benchmark is as it was applied or found.
	Benchmark *v1alpha1.Benchmark
	// Gated is true if a flag or the Benchmark sets a limit.
	Gated bool
	// Notice says why earlier runs are not used. It is empty if they are, or if there are none.
	Notice string

	client *cluster.Client
	view   results.View
	warn   func(...string)
	// allowsEdits is true where the command makes no claim of what was measured.
	allowsEdits bool
	// build is the one that the command has added to a history, or empty.
	build string
	// earlier has the Trials that had ended before the command began.
	earlier sets.Set[types.UID]
	// These two are nil for a Benchmark that this command did not apply.
	planInputs   *plan.Inputs
	dependencies []*dependency
}

func newRun(c *cluster.Client, benchmark *v1alpha1.Benchmark, view results.View, warn func(...string)) *Run {
	return &Run{Benchmark: benchmark, Gated: isGated(benchmark, view), client: c, view: view, warn: warn}
}

func isGated(benchmark *v1alpha1.Benchmark, view results.View) bool {
	metrics := slices.Concat(results.MetricsOf(&benchmark.Spec), view.Metrics)
	return view.FailIfWorse != nil || results.New(benchmark.Name, nil, metrics).Gated()
}

// Attach finds a Benchmark that was applied before.
func Attach(
	ctx context.Context, c *cluster.Client, name string, view results.View, warn func(...string),
) (*Run, error) {
	benchmark, err := c.Benchmark(ctx, name)
	if err != nil {
		return nil, err
	}
	run := newRun(c, benchmark, view, warn)
	run.allowsEdits = !run.Gated
	if cluster.HasFinished(run.Benchmark) {
		// Follow reports it if the Trials cannot be listed.
		trials, _ := c.Trials(ctx, run.Benchmark)
		run.earlier = finishedUIDs(trials)
	}
	return run, nil
}

// Follow waits until the Benchmark has finished. It calls show with each state on the way.
func (r *Run) Follow(ctx context.Context, show func(progress.State)) Outcome {
	soFar := interim{benchmark: r.Benchmark, view: r.view, listTrials: func() []v1alpha1.Trial {
		// An error that lasts is reported at the end.
		trials, _ := r.client.Trials(ctx, r.Benchmark)
		return trials
	}}
	outcome := Outcome{Name: r.Benchmark.Name, Gated: r.Gated}
	key := client.ObjectKeyFromObject(r.Benchmark)
	finished, err := r.client.AwaitFinished(ctx, key, func(latest *v1alpha1.Benchmark) error {
		if err := r.checkSame(latest); err != nil {
			return err
		}
		show(soFar.stateAt(latest.Status))
		return nil
	})
	if err != nil {
		return outcome.failing(err)
	}
	outcome.Warnings = finished.Status.Warnings
	if finished.Status.Phase != v1alpha1.BenchmarkSucceeded {
		outcome = outcome.failing(fmt.Errorf("%s failed: %s", key.Name, humanize.Printable(finished.Status.Message)))
	}
	trials, err := r.readTrials(ctx, finished)
	if err != nil && finished.Status.Trials.Succeeded == 0 {
		outcome.Warnings = append(outcome.Warnings, fmt.Sprintf("the failed trials' logs cannot be shown: %v", err))
		return outcome
	}
	if err != nil {
		outcome.Unread = true
		return outcome.failing(err)
	}
	if err := checkJudged(r.build, finished); err != nil {
		return outcome.failing(err)
	}
	shown := trials
	if finished.Spec.History != nil {
		shown = ofNewestBuild(trials, finished, finished)
	}
	outcome.LogTails = describeFailures(shown)
	if age := describeAge(shown, r.earlier, time.Now()); age != "" {
		outcome.Warnings = append(outcome.Warnings, key.Name+": "+age)
	}
	if err := r.checkInputs(ctx, finished, shown); err != nil && r.Gated {
		return outcome.failing(err)
	} else if err != nil {
		outcome.Warnings = append(outcome.Warnings, err.Error())
	}
	if finished.Status.Trials.Succeeded == 0 && !finished.Spec.EveryNode {
		return outcome
	}
	return outcome.with(results.FromBenchmark(finished, trials), r.view)
}

// checkSame returns an error if the Benchmark is no longer the one that the command began with.
func (r *Run) checkSame(latest *v1alpha1.Benchmark) error {
	if r.allowsEdits {
		return nil
	}
	return checkSame(r.Benchmark, latest)
}

// readTrials reads the Benchmark again afterwards, since an edit or a deletion changes the Trials.
func (r *Run) readTrials(ctx context.Context, finished *v1alpha1.Benchmark) ([]v1alpha1.Trial, error) {
	trials, err := r.client.Trials(ctx, finished)
	if err != nil {
		return nil, err
	}
	latest, err := kube.Find[v1alpha1.Benchmark](ctx, r.client, client.ObjectKeyFromObject(finished))
	if err != nil {
		return nil, err
	}
	if latest == nil || latest.DeletionTimestamp != nil {
		return nil, fmt.Errorf("the Benchmark %s was deleted before its results were read", finished.Name)
	}
	return trials, r.checkSame(latest)
}

// checkInputs returns an error if the Trials did not run with what this command applied.
func (r *Run) checkInputs(ctx context.Context, finished *v1alpha1.Benchmark, trials []v1alpha1.Trial) error {
	if r.planInputs == nil {
		return nil
	}
	p, err := plan.New(finished, *r.planInputs)
	// A profile or a kind that was missing at the start has come since, so there is nothing to check against.
	isComplete := err == nil && p.Missing == nil
	if isComplete && countOutdated(trials, p) > 0 {
		return errors.New(finished.Name + ": some trials ran with another version of a profile or of the kind " +
			"than this command found: run --fresh measures again")
	}
	if !r.Gated {
		return nil
	}
	return r.checkData(ctx)
}

// Delete deletes the Benchmark, and so its Trials and its holds, unless someone else has changed it.
// It works after the context has been cancelled.
func (r *Run) Delete(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	latest, err := kube.Find[v1alpha1.Benchmark](ctx, r.client, client.ObjectKeyFromObject(r.Benchmark))
	if err != nil || latest == nil {
		return err
	}
	if checkSame(r.Benchmark, latest) != nil {
		return errors.New("someone else has changed or replaced it")
	}
	err = r.client.Delete(ctx, latest, inBackground, client.Preconditions{UID: &latest.UID})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// checkSame allows only edits of suspend and cancelled, which do not change what is measured.
func checkSame(given, latest *v1alpha1.Benchmark) error {
	const advice = "so its results are not of what was given (--generate-name keeps runs apart)"
	if latest.UID != given.UID {
		return fmt.Errorf("the Benchmark %s was replaced by someone else, %s", given.Name, advice)
	}
	spec := latest.Spec
	spec.Suspend = given.Spec.Suspend
	spec.Cancelled = given.Spec.Cancelled
	if latest.Generation != given.Generation && !equality.Semantic.DeepEqual(spec, given.Spec) {
		return fmt.Errorf("the Benchmark %s was changed by someone else, %s", given.Name, advice)
	}
	return nil
}
