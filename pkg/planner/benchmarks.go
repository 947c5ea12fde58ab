package planner

import (
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quietbench/quietbench/internal/benchmark/nexttrial"
	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// benchmarkPollInterval is how often an unfinished Benchmark looks for free nodes and missing inputs.
	benchmarkPollInterval = time.Second
	// buildPollInterval is how often a finished one looks for new Builds.
	buildPollInterval = 10 * time.Second
	// maxParallelWrites bounds the requests that one reconcile of a Benchmark has in flight.
	maxParallelWrites = 16
)

func (p *planner) addBenchmarkController(mgr manager.Manager) error {
	startedOrEnded := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		before := e.ObjectOld.(*v1alpha1.Trial).Status
		after := e.ObjectNew.(*v1alpha1.Trial).Status
		started := (before.StartTime == nil) != (after.StartTime == nil)
		return started || before.Outcome != after.Outcome
	}}
	return builder.ControllerManagedBy(mgr).
		For(&v1alpha1.Benchmark{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Owns(&v1alpha1.Trial{}, builder.WithPredicates(startedOrEnded)).
		WithOptions(controller.Options{MaxConcurrentReconciles: 4, RateLimiter: kube.RetryLimiter()}).
		Complete(kube.IgnoreConflicts(p.reconcileBenchmark))
}

func (p *planner) reconcileBenchmark(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	benchmark, err := kube.Find[v1alpha1.Benchmark](ctx, p.client, request.NamespacedName)
	if err != nil || benchmark == nil || benchmark.DeletionTimestamp != nil {
		p.plans.Delete(request.NamespacedName)
		return reconcile.Result{}, err
	}
	before := benchmark.DeepCopy()
	trials := p.trials.ownedBy(benchmark.UID, benchmark.Namespace)

	now := p.clock.Now()
	benchmark.Status.StartTime = startTimeOf(benchmark, now)
	pollInterval, err := p.syncBenchmark(ctx, benchmark, trials)
	if blocked, ok := errors.AsType[*blockedError](err); ok {
		setBlocked(benchmark, blocked)
		pollInterval = benchmarkPollInterval
		err = p.stopTrials(ctx, trials)
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	if finishOf(before) != nil && finishOf(benchmark) == nil {
		// It goes on without an edit, as for a new Build.
		benchmark.Status.StartTime = new(metav1.NewTime(now))
	}
	if err := p.writeStatus(ctx, before, benchmark); err != nil {
		return reconcile.Result{}, err
	}
	pollInterval, err = p.deleteIfExpired(ctx, benchmark, pollInterval)
	return reconcile.Result{RequeueAfter: pollInterval}, err
}

// syncBenchmark updates the Trials and the Benchmark's status in memory. It returns
// how soon to look again, which is 0 for never. Its error may be a *blockedError.
func (p *planner) syncBenchmark(
	ctx context.Context, benchmark *v1alpha1.Benchmark, trials []*v1alpha1.Trial,
) (time.Duration, error) {
	if isOverdue(benchmark, p.clock.Now()) {
		setOverdue(benchmark, trials)
		return benchmarkPollInterval, p.stopTrials(ctx, trials)
	}
	builds, err := p.completedBuilds(ctx, benchmark)
	if err != nil {
		return 0, err
	}
	if len(builds) != len(benchmark.Status.Builds) {
		// The trial controller must see the same builds before there are Trials for them, so write them first.
		benchmark.Status.Builds = builds
		setUnfinished(benchmark, v1alpha1.BenchmarkRunning, "")
		return benchmarkPollInterval, nil
	}
	if isStillFinished(benchmark, trials) {
		p.plans.Delete(client.ObjectKeyFromObject(benchmark))
		var pollInterval time.Duration
		if len(benchmark.Spec.BuildConfigs) > 0 {
			pollInterval = buildPollInterval
		}
		return pollInterval, p.stopTrials(ctx, trials)
	}
	current, err := p.planOf(ctx, benchmark)
	if err != nil {
		return 0, err
	}
	return benchmarkPollInterval, p.advance(ctx, benchmark, current, trials)
}

// advance creates the next trials. Only then do the finished ones stop holding their nodes, so a block keeps them.
func (p *planner) advance(
	ctx context.Context, benchmark *v1alpha1.Benchmark, current *plan.Plan, trials []*v1alpha1.Trial,
) error {
	now := p.clock.Now()
	var available plan.Availability
	var err error
	p.pool.Read(func(pool *placement.Pool) { available, err = current.Availability(pool, now) })
	if err != nil {
		return err
	}
	counted, superseded, err := p.labelSuperseded(ctx, current, trials)
	if err != nil {
		return err
	}
	decision := nexttrial.Next(nexttrial.Input{
		Plan:       current,
		Trials:     counted,
		Pools:      available.Pools,
		FreeGroups: available.FreeGroups,
		Now:        now,
		Tuner:      tuner{plan: current, cache: p.tunerCache},
	})
	if err := p.deleteUnfinished(ctx, append(superseded, decision.Withdraw...)); err != nil {
		return err
	}
	if err := inParallel(ctx, decision.Create, p.createTrial); err != nil {
		return err
	}
	setProgress(benchmark, current, decision, counted, available)
	return p.stopHolding(ctx, trials)
}

// labelSuperseded splits the Trials into those that count under the plan and those
// that an edit has superseded, and brings the label on the finished ones up to date.
func (p *planner) labelSuperseded(
	ctx context.Context, current *plan.Plan, trials []*v1alpha1.Trial,
) (counted, superseded []*v1alpha1.Trial, err error) {
	for _, trial := range trials {
		wantLabel := !current.Current(trial)
		if wantLabel {
			superseded = append(superseded, trial)
		} else {
			counted = append(counted, trial)
		}
		if isFinished(trial) && isSuperseded(trial) != wantLabel {
			if err := p.setFlagLabel(ctx, trial, v1alpha1.LabelSuperseded, wantLabel); err != nil {
				return nil, nil, err
			}
		}
	}
	return counted, superseded, nil
}

func isSuperseded(trial *v1alpha1.Trial) bool { return trial.Labels[v1alpha1.LabelSuperseded] != "" }

func isFinished(trial *v1alpha1.Trial) bool { return trial.Status.Outcome != "" }
