package planner

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/logs/spool"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// byRun indexes pods by their run annotation, which is their Trial's UID.
	byRun = "run"
	// byTrial indexes pods by their trial label, which is their Trial's name.
	byTrial = "trial"
	// trialPollInterval is for what no watch reports: deadlines, and nodes that stop answering.
	trialPollInterval = 2 * time.Second
)

var pollTrial = reconcile.Result{RequeueAfter: trialPollInterval}

func (p *planner) addTrialController(ctx context.Context, mgr manager.Manager) error {
	if err := mgr.Add(p.warnings); err != nil {
		return err
	}
	err := p.cache.IndexField(ctx, &corev1.Pod{}, byRun, func(pod client.Object) []string {
		return []string{pod.GetAnnotations()[v1alpha1.AnnotationRun]}
	})
	if err != nil {
		return err
	}
	err = p.cache.IndexField(ctx, &corev1.Pod{}, byTrial, func(pod client.Object) []string {
		return []string{pod.GetLabels()[v1alpha1.LabelTrial]}
	})
	if err != nil {
		return err
	}
	p.trialController, err = builder.ControllerManagedBy(mgr).
		Named("trial").
		WatchesRawSource(p.trials.Source(&handler.EnqueueRequestForObject{})).
		WatchesRawSource(p.warnings.source(p.trials)).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(trialByLabel)).
		Watches(&v1alpha1.BenchNode{}, handler.EnqueueRequestsFromMapFunc(p.trialOnNode)).
		WithOptions(controller.Options{MaxConcurrentReconciles: 16, RateLimiter: kube.RetryLimiter()}).
		Build(kube.IgnoreConflicts(p.reconcileTrial))
	return err
}

func trialByLabel(_ context.Context, object client.Object) []reconcile.Request {
	trial := client.ObjectKey{Namespace: object.GetNamespace(), Name: object.GetLabels()[v1alpha1.LabelTrial]}
	return []reconcile.Request{{NamespacedName: trial}}
}

// trialOnNode returns the Trial that a BenchNode is prepared for.
func (p *planner) trialOnNode(ctx context.Context, object client.Object) []reconcile.Request {
	run := object.(*v1alpha1.BenchNode).Spec.Run
	if run == nil {
		return nil
	}
	var pods corev1.PodList
	err := p.client.List(ctx, &pods, client.MatchingFields{byRun: run.ID}, client.UnsafeDisableDeepCopy)
	if err != nil || len(pods.Items) == 0 {
		return nil
	}
	return trialByLabel(ctx, &pods.Items[0])
}

func (p *planner) reconcileTrial(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	trial := p.trials.Get(request.NamespacedName).DeepCopy()
	if trial == nil || trial.DeletionTimestamp != nil {
		// The garbage collector removes the workload.
		p.forgetLogs(request.NamespacedName)
		return reconcile.Result{}, nil
	}
	if isFinished(trial) {
		pollInterval, err := p.cleanUp(ctx, trial)
		return reconcile.Result{RequeueAfter: pollInterval}, err
	}
	if metav1.GetControllerOfNoCopy(trial) == nil {
		// Its Benchmark was deleted and left it behind. Without a result there is nothing to keep.
		return reconcile.Result{}, p.deleteUnfinished(ctx, []*v1alpha1.Trial{trial})
	}
	current, err := p.planFor(ctx, trial)
	if current == nil {
		return pollTrial, err
	}
	if notBefore := trial.Spec.NotBefore; notBefore != nil {
		if remaining := notBefore.Sub(p.clock.Now()); remaining > 0 {
			return reconcile.Result{RequeueAfter: remaining + time.Millisecond}, nil
		}
	}
	observed, err := p.observe(ctx, p.client, trial, current)
	if err != nil {
		return reconcile.Result{}, err
	}
	if err := p.syncTrial(ctx, observed); err != nil {
		return reconcile.Result{}, err
	}
	if observed.OnlyWaitsItsTurn() {
		return reconcile.Result{RequeueAfter: slowPollInterval}, nil
	}
	return pollTrial, nil
}

// syncTrial takes an unfinished trial one step further.
func (p *planner) syncTrial(ctx context.Context, observed *outcome.Observation) (err error) {
	end := observed.Termination()
	awaitsNodes := end != nil && end.Outcome == v1alpha1.OutcomeSucceeded && len(observed.AwaitingReadBack()) > 0
	if end != nil && !awaitsNodes {
		// Confirm it with the API server. Caches fill in any order: a pod
		// can show before its hold, and a Job's end before its pod's.
		if observed, err = p.observe(ctx, p.apiReader, observed.Trial, observed.Plan); err != nil {
			return err
		}
		end = observed.Termination()
	}
	if end == nil {
		end, err = p.proceed(ctx, observed)
		if err != nil || end == nil {
			return err
		}
	}
	return p.conclude(ctx, observed, end)
}

// planFor returns the plan of a Trial's Benchmark, or nil if the Trial is not
// part of it any more. The Benchmark's controller then deletes the Trial.
func (p *planner) planFor(ctx context.Context, trial *v1alpha1.Trial) (*plan.Plan, error) {
	key := client.ObjectKey{Namespace: trial.Namespace, Name: trial.Spec.Benchmark}
	benchmark, err := kube.Find[v1alpha1.Benchmark](ctx, p.client, key)
	if err != nil {
		return nil, err
	}
	hasOwner := benchmark != nil && benchmark.DeletionTimestamp == nil && metav1.IsControlledBy(trial, benchmark)
	if !hasOwner {
		return nil, nil
	}
	current, err := p.planOf(ctx, benchmark)
	if isBlocked(err) {
		return nil, nil
	}
	if err != nil || !current.Current(trial) {
		return nil, err
	}
	return current, nil
}

// proceed starts what is due, follows the logs and reports progress.
// It returns a Termination if the workload cannot start.
func (p *planner) proceed(ctx context.Context, observed *outcome.Observation) (*outcome.Termination, error) {
	if err := p.deleteCopies(ctx, observed.Trial, observed.Copies); err != nil {
		return nil, err
	}
	if len(observed.Logs()) == 0 {
		p.logs.Expect(client.ObjectKeyFromObject(observed.Trial))
	}
	if observed.Workload == nil {
		if end, err := p.start(ctx, observed); end != nil || err != nil {
			return end, err
		}
	}
	if observed.Blocker == nil {
		observed.Blocker = observed.StartBlocker()
	}
	if observed.Blocker == nil {
		p.pool.Read(func(pool *placement.Pool) { observed.Blocker = observed.Unschedulable(pool) })
	}
	if end := observed.BlockedTooLong(); end != nil {
		return end, nil
	}
	if observed.Plan.Parser.NeedsLog() || p.archive != nil {
		for _, log := range observed.RunningLogs() {
			if err := p.logs.Follow(ctx, client.ObjectKeyFromObject(observed.Trial), spool.Source(log)); err != nil {
				return nil, err
			}
		}
	}
	p.followOtherLogs(ctx, observed)
	return nil, p.setTrialStatus(ctx, observed.Trial, observed.Progress())
}
