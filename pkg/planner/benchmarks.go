package planner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/quietbench/quietbench/internal/benchmark/nexttrial"
	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/planner/internal/trialcache"
)

const (
	// slowPollInterval is for what time alone changes, such as a search's budget, and for who holds a waiter's nodes.
	slowPollInterval = time.Minute
	// missingKindPollInterval and buildPollInterval are for kinds, rights and Builds, which are not watched.
	missingKindPollInterval = 2 * time.Second
	buildPollInterval       = 10 * time.Second
	// afterWriteInterval is for a second look, since the decision may have been made from a status that was behind.
	afterWriteInterval = time.Second
	// maxParallelWrites bounds the requests that one reconcile of a Benchmark has in flight.
	maxParallelWrites = 16
)

func (p *planner) addBenchmarkController(mgr manager.Manager) error {
	toUnfinished := handler.EnqueueRequestsFromMapFunc(p.unfinishedBenchmarks)
	return builder.ControllerManagedBy(mgr).
		For(&v1alpha1.Benchmark{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WatchesRawSource(p.trials.Source(handler.EnqueueRequestsFromMapFunc(benchmarkOfTrial))).
		WatchesRawSource(source.Func(p.watchAvailability)).
		Watches(&v1alpha1.TuningProfile{}, toUnfinished).
		Watches(&v1alpha1.SearchSpace{}, toUnfinished).
		Watches(&v1alpha1.WorkloadKind{}, toUnfinished).
		WithOptions(controller.Options{MaxConcurrentReconciles: 4, RateLimiter: kube.RetryLimiter()}).
		Complete(kube.IgnoreConflicts(p.reconcileBenchmark))
}

func benchmarkOfTrial(_ context.Context, trial client.Object) []reconcile.Request {
	owner := metav1.GetControllerOfNoCopy(trial)
	if owner == nil {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: trial.GetNamespace(), Name: owner.Name}}}
}

func (p *planner) unfinishedBenchmarks(ctx context.Context, _ client.Object) []reconcile.Request {
	var benchmarks v1alpha1.BenchmarkList
	if err := p.client.List(ctx, &benchmarks, client.UnsafeDisableDeepCopy); err != nil {
		return nil
	}
	var requests []reconcile.Request
	for _, benchmark := range benchmarks.Items {
		if finishOf(&benchmark) == nil {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&benchmark)})
		}
	}
	return requests
}

func (p *planner) reconcileBenchmark(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	// It is recorded again if the Benchmark still needs nodes.
	p.availability.Delete(request.NamespacedName)
	benchmark, err := kube.Find[v1alpha1.Benchmark](ctx, p.client, request.NamespacedName)
	if err != nil || benchmark == nil || benchmark.DeletionTimestamp != nil {
		p.plans.Delete(request.NamespacedName)
		p.uploads.Forget(historyUpload(request.NamespacedName))
		return reconcile.Result{}, err
	}
	before := benchmark.DeepCopy()
	owned := p.trials.OwnedBy(benchmark)
	trials := owned.WithoutMetrics()

	now := p.clock.Now()
	benchmark.Status.StartTime = startTimeOf(benchmark, now)
	pollInterval, err := p.syncBenchmark(ctx, benchmark, owned)
	if blocked, ok := errors.AsType[*blockedError](err); ok {
		setBlocked(benchmark, blocked)
		pollInterval = slowPollInterval
		if blocked.reason == v1alpha1.ReasonMissingKind {
			pollInterval = missingKindPollInterval
		}
		err = p.stopTrials(ctx, trials)
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	if finishOf(before) != nil && finishOf(benchmark) == nil {
		// It goes on without an edit, as for a new Build.
		benchmark.Status.StartTime = new(metav1.NewTime(now))
	}
	historyPoll, err := p.tendHistory(ctx, before, benchmark, owned)
	if err != nil {
		return reconcile.Result{}, err
	}
	pollInterval = sooner(pollInterval, historyPoll)
	setLogWarnings(benchmark, trials, now)
	if !equality.Semantic.DeepEqual(before.Status, benchmark.Status) {
		if err := p.writeStatus(ctx, before, benchmark); err != nil {
			return reconcile.Result{}, err
		}
		pollInterval = sooner(pollInterval, afterWriteInterval)
	}
	pollInterval = sooner(pollInterval, timeToDeadline(benchmark, now))
	pollInterval, err = p.deleteIfExpired(ctx, benchmark, pollInterval)
	return reconcile.Result{RequeueAfter: pollInterval}, err
}

// sooner returns the shorter of two intervals, of which 0 stands for never.
func sooner(a, b time.Duration) time.Duration {
	return min(cmp.Or(a, b), cmp.Or(b, a))
}

// syncBenchmark updates the Trials and the Benchmark's status in memory. It returns
// how soon to look again, which is 0 for never. Its error may be a *blockedError.
func (p *planner) syncBenchmark(
	ctx context.Context, benchmark *v1alpha1.Benchmark, owned trialcache.Trials,
) (time.Duration, error) {
	trials := owned.WithoutMetrics()
	if benchmark.Spec.Cancelled {
		setCancelled(benchmark, trials)
		return 0, p.stopTrials(ctx, trials)
	}
	if isOverdue(benchmark, p.clock.Now()) {
		setOverdue(benchmark, trials)
		return 0, p.stopTrials(ctx, trials)
	}
	var buildPoll time.Duration
	if len(benchmark.Spec.BuildConfigs) > 0 {
		buildPoll = buildPollInterval
	}
	builds, err := p.completedBuilds(ctx, benchmark)
	if err != nil {
		return 0, err
	}
	if !slices.Equal(builds, benchmark.Status.Builds) {
		// The trial controller must see the same builds before there are Trials for them, so write them first.
		benchmark.Status.Builds = builds
		setUnfinished(benchmark, v1alpha1.BenchmarkRunning, "")
		return afterWriteInterval, nil
	}
	if isStillFinished(benchmark, trials) {
		p.plans.Delete(client.ObjectKeyFromObject(benchmark))
		return buildPoll, p.stopTrials(ctx, trials)
	}
	current, err := p.planOf(ctx, benchmark)
	if err != nil {
		return 0, err
	}
	return sooner(slowPollInterval, buildPoll), p.advance(ctx, benchmark, current, owned.WithMetrics(&benchmark.Spec))
}

// advance creates the next trials. Only then do the finished ones stop holding their nodes, so a block keeps them.
func (p *planner) advance(
	ctx context.Context, benchmark *v1alpha1.Benchmark, current *plan.Plan, trials []*v1alpha1.Trial,
) error {
	now := p.clock.Now()
	available, err := p.availabilityFor(current, now)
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
	setProgress(benchmark, current, decision, counted, available, now)
	waits := benchmark.Status.Phase == v1alpha1.BenchmarkRunning && benchmark.Status.Message != ""
	if waits && !slices.ContainsFunc(counted, hasOwnObstacle) {
		addHolders(benchmark, p.otherHolders(benchmark, available.Holders))
	}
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
