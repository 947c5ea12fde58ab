// Package nto tunes the pool's nodes through OpenShift's Node Tuning Operator,
// in place of the agent. It runs once in a cluster, with no access to the
// nodes, so it measures no noise and reads no value back.
package nto

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/node/tunedconf"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/internal/protocol"
)

// Options configure the back end. Start from DefaultOptions.
type Options struct {
	// Namespace is the operator's.
	Namespace string
	// Timeout is how long the operator may take to apply a profile, or to take it back.
	Timeout time.Duration
	// LeaseNamespace turns on leader election.
	LeaseNamespace string
	// MetricsAddress and HealthAddress serve nothing if empty.
	MetricsAddress, HealthAddress string
}

// DefaultOptions returns options that suit OpenShift. The timeout is under the
// extender's start deadline, or a silent operator would never fail a run.
func DefaultOptions() Options {
	return Options{Namespace: tunedconf.Namespace, Timeout: 90 * time.Second}
}

// Run serves the pool until the context ends, and then deletes its Tuned objects, which restores the nodes.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	if options.Namespace == "" || options.Timeout <= 0 {
		return errors.New("the operator's namespace and a timeout above 0 are needed")
	}
	protocol.RegisterMetrics()
	mgr, err := kube.NewManager(config, options.MetricsAddress, options.HealthAddress, managerOptions(options))
	if err != nil {
		return err
	}
	if err := checkOperatorInstalled(mgr.GetRESTMapper()); err != nil {
		return err
	}
	r := &reconciler{
		Options: options,
		client:  mgr.GetClient(),
		cache:   mgr.GetCache(),
		clock:   clock.RealClock{},
		nodes:   map[string]*nodeState{},
	}
	// A Node, its BenchNode and its Profile have the same name.
	byName := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: object.GetName()}}}
	})
	err = builder.ControllerManagedBy(mgr).
		For(&v1alpha1.BenchNode{}).
		Watches(&corev1.Node{}, byName).
		Watches(newObject(profileKind), byName).
		WithOptions(controller.Options{RateLimiter: kube.RetryLimiter()}).
		Complete(kube.IgnoreConflicts(r.reconcile))
	if err != nil {
		return err
	}
	if err := mgr.Start(ctx); err != nil {
		return err // Another replica may have the lease by now, and with it the Tuned objects.
	}
	return r.shutDown(context.WithoutCancel(ctx))
}

func managerOptions(options Options) manager.Options {
	return manager.Options{
		LeaderElection:          options.LeaseNamespace != "",
		LeaderElectionNamespace: options.LeaseNamespace,
		LeaderElectionID:        "quietbench-nto",
		Cache: cache.Options{
			DefaultTransform:  cache.TransformStripManagedFields(),
			DefaultNamespaces: map[string]cache.Config{options.Namespace: {}},
		},
	}
}

func checkOperatorInstalled(mapper meta.RESTMapper) error {
	_, err := mapper.RESTMapping(newObject(profileKind).GroupVersionKind().GroupKind())
	if meta.IsNoMatchError(err) {
		return errors.New("this cluster has no Node Tuning Operator: run the agent instead")
	}
	return err
}
