// Package nto tunes the pool's nodes through OpenShift's Node Tuning Operator,
// in place of the agent. It runs once in a cluster, with no access to the
// nodes, so it measures no noise and reads no value back.
package nto

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/node/tunedconf"
	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/internal/protocol"
)

const requestTimeout = 5 * time.Second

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

// DefaultOptions suit OpenShift. The timeout is under the extender's start deadline, or a silent operator would never fail a run.
func DefaultOptions() Options {
	return Options{Namespace: tunedconf.Namespace, Timeout: 90 * time.Second}
}

// Run serves the pool until the context ends, and then deletes its Tuned objects, which restores the nodes.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	if options.Namespace == "" || options.Timeout <= 0 {
		return errors.New("the operator's namespace and a timeout above 0 are needed")
	}
	protocol.RegisterMetrics()
	mgr, err := kube.NewManager(config, options.MetricsAddress, options.HealthAddress, manager.Options{
		LeaderElection: options.LeaseNamespace != "", LeaderElectionNamespace: options.LeaseNamespace, LeaderElectionID: "quietbench-nto",
		Cache: cache.Options{DefaultTransform: cache.TransformStripManagedFields(), DefaultNamespaces: map[string]cache.Config{options.Namespace: {}}},
	})
	if err != nil {
		return err
	}
	if _, err := mgr.GetRESTMapper().RESTMapping(newObject(profileKind).GroupVersionKind().GroupKind()); meta.IsNoMatchError(err) {
		return errors.New("this cluster has no Node Tuning Operator: run the agent instead")
	} else if err != nil {
		return err
	}
	r := &reconciler{Options: options, client: mgr.GetClient(), cache: mgr.GetCache(), nodes: map[string]*node{}}
	byName := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: object.GetName()}}}
	})
	err = builder.ControllerManagedBy(mgr).For(&v1alpha1.BenchNode{}).
		Watches(&corev1.Node{}, byName).Watches(newObject(profileKind), byName).
		WithOptions(controller.Options{RateLimiter: kube.RetryLimiter()}).
		Complete(kube.IgnoreConflicts(r.reconcile))
	if err != nil {
		return err
	}
	if err := mgr.Start(ctx); err != nil {
		return err // The lease may be another's by now, and so may the Tuned objects.
	}
	return r.leave(context.WithoutCancel(ctx))
}

type reconciler struct {
	Options
	// client reads the operator's kinds from the API server, and ours from the cache.
	client client.Client
	cache  client.Reader
	// nodes belong to the one worker.
	nodes map[string]*node
}

type node struct {
	*protocol.Protocol
	operator *operator
}

func (r *reconciler) reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	object, nodeErr := kube.Find[corev1.Node](ctx, r.client, request.NamespacedName)
	bench, benchErr := kube.Find[v1alpha1.BenchNode](ctx, r.client, request.NamespacedName)
	if err := cmp.Or(nodeErr, benchErr); err != nil {
		return reconcile.Result{}, err
	}
	if object == nil || bench == nil {
		// The run is lost with either. The next reconcile sees to the rest of the restore.
		if err := r.forget(ctx, request.Name); err != nil || object == nil || !inPool(object) {
			return reconcile.Result{}, err
		}
		return reconcile.Result{}, client.IgnoreAlreadyExists(r.client.Create(ctx, &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: request.Name}}))
	}
	// A node that has left the pool is still restored, and one that has an agent is left to it.
	ours := bench.Status.Backend == v1alpha1.BackendNodeTuningOperator
	if hasAgent(bench) || !ours && !inPool(object) {
		return reconcile.Result{}, r.forget(ctx, request.Name)
	}
	n := r.nodes[request.Name]
	if boot := object.Status.NodeInfo.BootID; n == nil || n.Status.BootID != boot {
		n = &node{operator: &operator{reconciler: r}}
		n.Protocol = &protocol.Protocol{
			Backend: n.operator, Pods: &protocol.PodLog{}, Log: log.FromContext(ctx),
			Status: v1alpha1.BenchNodeStatus{Backend: v1alpha1.BackendNodeTuningOperator, BootID: boot},
		}
		r.nodes[request.Name] = n
	}
	limited, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	n.operator.ctx, n.operator.node, n.operator.bench = limited, object, bench
	if !n.Resumed {
		n.Resume(bench)
		_ = n.RestoreNow() // The condition reports it.
	}
	n.Step(bench)
	status := n.Status.DeepCopy()
	status.ActiveProfile = cmp.Or(status.ActiveProfile, n.operator.activeProfile())
	if !equality.Semantic.DeepEqual(&bench.Status, status) {
		bench.Status = *status
		if err := r.client.Status().Update(ctx, bench); err != nil {
			return reconcile.Result{}, err
		}
	}
	return reconcile.Result{RequeueAfter: max(time.Until(n.Wake), time.Millisecond)}, nil
}

func inPool(node *corev1.Node) bool { return metav1.HasLabel(node.ObjectMeta, v1alpha1.LabelPool) }

func hasAgent(bench *v1alpha1.BenchNode) bool {
	return benchnode.BackendOf(bench, time.Now()) == v1alpha1.BackendAgent
}

func (r *reconciler) forget(ctx context.Context, name string) error {
	if r.nodes[name] == nil {
		return nil
	}
	if err := r.deleteTuned(ctx, name); err != nil {
		return fmt.Errorf("restoring node %s: %w", name, err)
	}
	delete(r.nodes, name)
	return nil
}

// leave takes back each Ready, so that no pod is bound to settings that are about to go.
func (r *reconciler) leave(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 4*requestTimeout)
	defer cancel()
	var errs []error
	for name, n := range r.nodes {
		if n.Status.Run == nil {
			continue
		}
		n.Withdraw("the back end was stopped")
		bench := n.operator.bench.DeepCopy()
		bench.Status = n.Status
		errs = append(errs, client.IgnoreNotFound(r.client.Status().Patch(ctx, bench, client.MergeFrom(n.operator.bench))), r.deleteTuned(ctx, name))
	}
	return errors.Join(errs...)
}
