package nto

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/internal/protocol"
)

const (
	requestTimeout  = 5 * time.Second
	shutdownTimeout = 20 * time.Second
)

// reconciler runs the protocol for each pool node that has no agent.
type reconciler struct {
	Options
	// client reads the operator's kinds from the API server, and ours from the cache.
	client client.Client
	cache  client.Reader
	clock  clock.PassiveClock
	// nodes needs no lock, because the controller has one worker.
	nodes map[string]*nodeState
}

type nodeState struct {
	*protocol.Protocol
	backend *backend
}

func (r *reconciler) reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	node, err := kube.Find[corev1.Node](ctx, r.client, request.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}
	bench, err := kube.Find[v1alpha1.BenchNode](ctx, r.client, request.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}
	if node != nil && bench != nil && r.isResponsible(node, bench) {
		return r.step(ctx, node, bench)
	}
	if err := r.forget(ctx, request.Name); err != nil {
		return reconcile.Result{}, err
	}
	if node != nil && bench == nil && inPool(node) {
		// The reconcile that this causes waits for the rest of the restore.
		bench = &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: node.Name}}
		return reconcile.Result{}, client.IgnoreAlreadyExists(r.client.Create(ctx, bench))
	}
	return reconcile.Result{}, nil
}

// isResponsible is false for a node that has an agent. It stays true for one that
// has left the pool, since that must still be restored.
func (r *reconciler) isResponsible(node *corev1.Node, bench *v1alpha1.BenchNode) bool {
	if benchnode.BackendOf(bench, r.clock.Now()) == v1alpha1.BackendAgent {
		return false
	}
	return inPool(node) || bench.Status.Backend == v1alpha1.BackendNodeTuningOperator
}

func inPool(node *corev1.Node) bool { return metav1.HasLabel(node.ObjectMeta, v1alpha1.LabelPool) }

// step steps the node's protocol, and writes the status if that has changed.
func (r *reconciler) step(ctx context.Context, node *corev1.Node, bench *v1alpha1.BenchNode) (reconcile.Result, error) {
	stepCtx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	state := r.stateOf(ctx, node)
	state.backend.ctx = stepCtx
	state.backend.node = node
	state.backend.bench = bench
	if !state.Resumed {
		state.Resume(bench)
		_ = state.RestoreNow() // The condition reports the error.
	}
	state.Step(bench)
	inPods := bench.Spec.Run != nil && len(bench.Spec.Run.PodSettings) > 0
	if run := state.Status.Run; run != nil && (state.backend.name != "" || inPods) {
		// TuneD skips in silence what the machine lacks, and a Profile has no values.
		run.SettingsUnverified = true
	}
	status := state.Status.DeepCopy()
	if status.ActiveProfile == "" {
		status.ActiveProfile = state.backend.activeProfile()
	}
	if !equality.Semantic.DeepEqual(&bench.Status, status) {
		bench.Status = *status
		if err := r.client.Status().Update(ctx, bench); err != nil {
			return reconcile.Result{}, err
		}
	}
	return kube.RequeueAt(state.NextStep, r.clock.Now()), nil
}

// stateOf returns the node's state, which is new after each reboot.
func (r *reconciler) stateOf(ctx context.Context, node *corev1.Node) *nodeState {
	bootID := node.Status.NodeInfo.BootID
	if state := r.nodes[node.Name]; state != nil && state.Status.BootID == bootID {
		return state
	}
	b := &backend{reconciler: r}
	r.nodes[node.Name] = &nodeState{
		backend: b,
		Protocol: &protocol.Protocol{
			Backend: b,
			Pods:    &protocol.PodTracker{},
			Clock:   r.clock,
			Log:     log.FromContext(ctx),
			Status:  v1alpha1.BenchNodeStatus{Backend: v1alpha1.BackendNodeTuningOperator, BootID: bootID},
		},
	}
	return r.nodes[node.Name]
}

// forget deletes the node's Tuned objects and its state. Its run is lost.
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

// shutDown deletes the Tuned of each run. It first reports a Ready run as
// interrupted, so that no pod is bound to settings that are about to go.
func (r *reconciler) shutDown(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, shutdownTimeout)
	defer cancel()
	var errs []error
	for name, state := range r.nodes {
		if state.Status.Run == nil {
			continue
		}
		state.InterruptIfReady("the back end was stopped")
		bench := state.backend.bench.DeepCopy()
		bench.Status = state.Status
		err := r.client.Status().Patch(ctx, bench, client.MergeFrom(state.backend.bench))
		errs = append(errs, client.IgnoreNotFound(err))
		errs = append(errs, r.deleteTuned(ctx, name))
	}
	return errors.Join(errs...)
}
