package planner

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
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
	// poolPoll is how often a Benchmark that is not finished looks for free nodes, and for what it lacks.
	poolPoll = time.Second
	// buildPoll is how often a finished one looks for new Builds.
	buildPoll = 10 * time.Second
)

func (p *planner) addBenchmarkController(mgr manager.Manager) error {
	// A trial matters to its Benchmark when it gets its nodes, ends or goes.
	turningPoints := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		before, after := e.ObjectOld.(*v1alpha1.Trial).Status, e.ObjectNew.(*v1alpha1.Trial).Status
		return before.Outcome != after.Outcome || (before.StartTime == nil) != (after.StartTime == nil)
	}}
	return builder.ControllerManagedBy(mgr).
		For(&v1alpha1.Benchmark{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Owns(&v1alpha1.Trial{}, builder.WithPredicates(turningPoints)).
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
	var current *plan.Plan
	if benchmark.Status.Builds, err = p.completedBuilds(ctx, benchmark); err == nil {
		if len(benchmark.Status.Builds) != len(before.Status.Builds) {
			// The trial controller must see the same builds before there are Trials for them.
			reopen(benchmark)
			return reconcile.Result{RequeueAfter: poolPoll}, p.writeStatus(ctx, before, benchmark)
		}
		if settled(benchmark, trials) {
			p.plans.Delete(request.NamespacedName)
			return pollBuilds(benchmark), p.stopHolding(ctx, trials)
		}
		current, err = p.planOf(ctx, benchmark)
	}
	if obstacle, ok := errors.AsType[*blocked](err); ok {
		setBlocked(benchmark, obstacle)
		err = errors.Join(p.deleteUnfinished(ctx, trials), p.stopHolding(ctx, trials))
	} else if err == nil {
		err = p.advance(ctx, benchmark, current, trials)
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: poolPoll}, p.writeStatus(ctx, before, benchmark)
}

func pollBuilds(benchmark *v1alpha1.Benchmark) reconcile.Result {
	if len(benchmark.Spec.BuildConfigs) > 0 {
		return reconcile.Result{RequeueAfter: buildPoll}
	}
	return reconcile.Result{}
}

// advance makes the next trials, and only then lets the finished ones go: that keeps a block's nodes held.
func (p *planner) advance(ctx context.Context, benchmark *v1alpha1.Benchmark, current *plan.Plan, trials []*v1alpha1.Trial) error {
	var room room
	var err error
	p.inventory.Read(func(pool *placement.Pool) { room, err = roomIn(pool, current, time.Now()) })
	if err != nil {
		return err
	}
	var outdated []*v1alpha1.Trial
	input := nexttrial.Input{Plan: current, Pools: room.pools, FreeGroups: room.freeGroups, Now: time.Now(), Tuner: tuner{current, p.answers}}
	for _, trial := range trials {
		superseded := !current.Current(trial)
		if superseded {
			outdated = append(outdated, trial)
		} else {
			input.Trials = append(input.Trials, trial)
		}
		if superseded != isSuperseded(trial) && trial.Status.Outcome != "" {
			if err := p.setLabel(ctx, trial, v1alpha1.LabelSuperseded, superseded); err != nil {
				return err
			}
		}
	}
	decision := nexttrial.Next(input)
	if err := p.deleteUnfinished(ctx, append(outdated, decision.Withdraw...)); err != nil {
		return err
	}
	if err := inParallel(decision.Create, func(trial *v1alpha1.Trial) error { return p.createTrial(ctx, trial) }); err != nil {
		return err
	}
	setProgress(benchmark, current, decision, input.Trials, room)
	return p.stopHolding(ctx, trials)
}

func (p *planner) createTrial(ctx context.Context, trial *v1alpha1.Trial) error {
	err := p.client.Create(ctx, trial)
	if err == nil {
		p.trials.await(ctx, trial)
	} else if apierrors.IsAlreadyExists(err) {
		// The cache is behind, and so is whatever else was decided from it.
		return apierrors.NewConflict(v1alpha1.GroupVersion.WithResource("trials").GroupResource(), trial.Name, err)
	}
	return err
}

func (p *planner) stopHolding(ctx context.Context, trials []*v1alpha1.Trial) error {
	finished := slices.DeleteFunc(slices.Clone(trials), func(trial *v1alpha1.Trial) bool {
		return trial.Status.Outcome == "" || trial.Labels[v1alpha1.LabelHolding] == ""
	})
	return inParallel(finished, func(trial *v1alpha1.Trial) error { return p.setLabel(ctx, trial, v1alpha1.LabelHolding, false) })
}

// deleteUnfinished loses no result: if a trial has ended meanwhile, its resourceVersion has changed.
func (p *planner) deleteUnfinished(ctx context.Context, trials []*v1alpha1.Trial) error {
	for _, trial := range trials {
		if trial.Status.Outcome == "" {
			if err := p.client.Delete(ctx, trial.DeepCopy(), client.Preconditions{ResourceVersion: &trial.ResourceVersion}); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	return nil
}

func (p *planner) setLabel(ctx context.Context, trial *v1alpha1.Trial, key string, present bool) error {
	changed := trial.DeepCopy()
	if delete(changed.Labels, key); present {
		metav1.SetMetaDataLabel(&changed.ObjectMeta, key, "true")
	}
	if err := p.client.Patch(ctx, changed, client.MergeFrom(trial)); err != nil {
		return client.IgnoreNotFound(err)
	}
	p.trials.await(ctx, changed)
	return nil
}

func isSuperseded(trial *v1alpha1.Trial) bool { return trial.Labels[v1alpha1.LabelSuperseded] != "" }

func inParallel(trials []*v1alpha1.Trial, write func(*v1alpha1.Trial) error) error {
	var writes errgroup.Group
	writes.SetLimit(16)
	for _, trial := range trials {
		writes.Go(func() error { return write(trial) })
	}
	return writes.Wait()
}
