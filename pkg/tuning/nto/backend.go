package nto

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/internal/node/tunedconf"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/internal/protocol"
)

const (
	tunedKind   = "Tuned"
	profileKind = "Profile"
	namePrefix  = "quietbench-run-"
	// labelNode has a hash of the name of the node that a Tuned is for.
	labelNode = "quietbench.dev/node"
	// labelHostedNodePool is on the nodes of a cluster with a hosted control plane.
	labelHostedNodePool = "hypershift.openshift.io/nodePool"
)

// backend is one node's protocol.Backend: it makes a Tuned for just that node, and reads its Profile.
type backend struct {
	*reconciler
	// Each reconcile sets these, because protocol.Backend knows nothing of the cluster.
	ctx   context.Context
	node  *corev1.Node
	bench *v1alpha1.BenchNode

	// name is that of the Tuned and its profile, from Apply until Restore.
	name string
	// deadline ends the present wait for the operator.
	deadline time.Time
}

func newObject(kind string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(tunedconf.APIVersion)
	object.SetKind(kind)
	return object
}

func hash(text string) string { return fmt.Sprintf("%.10x", sha256.Sum256([]byte(text))) }

func (b *backend) Apply(run v1alpha1.Run) error {
	tuning := settings.OnNode(run)
	if tuning.DropCaches {
		return errors.New("the Node Tuning Operator cannot drop caches: that needs the agent")
	}
	if !settings.ChangesNode(tuning) {
		return nil
	}
	if metav1.HasLabel(b.node.ObjectMeta, labelHostedNodePool) {
		return errors.New("the cluster has a hosted control plane, where the Node Tuning Operator " +
			"deletes any Tuned that is not from a NodePool: use the agent")
	}
	p, err := b.profile()
	if err != nil {
		return fmt.Errorf("reading the node's Profile: %w", err)
	}
	if b.name == "" {
		if err := b.create(tuning, p.Spec.Config.TunedProfile); err != nil {
			return err
		}
	}
	reason, final := p.whyNotApplied(b.name)
	if final {
		return errors.New(reason)
	}
	return b.await(reason)
}

// create makes the run's Tuned. currentProfile is the TuneD profile that the node has now.
func (b *backend) create(tuning v1alpha1.NodeTuning, currentProfile string) error {
	host := b.node.Labels[corev1.LabelHostname]
	var matching corev1.NodeList
	if err := b.client.List(b.ctx, &matching, client.MatchingLabels{corev1.LabelHostname: host}); err != nil {
		return markUnavailable(err)
	}
	if host == "" || len(matching.Items) != 1 {
		return fmt.Errorf("a Tuned cannot select this node alone: its label %s is missing or not unique",
			corev1.LabelHostname)
	}
	// A node has one profile, so ours includes the one that it displaces. The
	// name is new for each run: an old status cannot pass for this one's.
	tuning.TunedProfile = cmp.Or(tuning.TunedProfile, currentProfile)
	name := namePrefix + hash(b.node.Name+"/"+b.bench.Spec.Hold.ID+"/"+b.bench.Spec.Run.ID)
	object, err := tunedconf.NewObject(name, tuning, tunedconf.Match{Label: corev1.LabelHostname, Value: host}, 0)
	if err != nil {
		return err
	}
	object.Namespace = b.Namespace
	object.Labels = labelsFor(b.node.Name)
	object.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: "BenchNode", Name: b.bench.Name, UID: b.bench.UID,
	}}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return err
	}
	b.name = name
	return markUnavailable(b.client.Create(b.ctx, &unstructured.Unstructured{Object: fields}))
}

// markUnavailable marks a request's error as one that may pass, unless the API server has refused the request.
func markUnavailable(err error) error {
	refused := apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) ||
		apierrors.IsForbidden(err) || apierrors.IsNotFound(err)
	if err == nil || refused {
		return err
	}
	return fmt.Errorf("%w: %w", protocol.ErrUnavailable, err)
}

// await takes the reason to wait for the operator. It returns nil if there is
// none, ErrPending until the timeout, and then an error.
func (b *backend) await(reason string) error {
	switch {
	case reason == "":
		b.deadline = time.Time{}
		return nil
	case b.deadline.IsZero():
		b.deadline = b.clock.Now().Add(b.Timeout)
	case b.clock.Now().After(b.deadline):
		return fmt.Errorf("after %v, %s", b.Timeout, reason)
	}
	return fmt.Errorf("%w: %s", protocol.ErrPending, reason)
}

func (b *backend) ReadBack() protocol.ReadBack {
	if b.name == "" {
		return protocol.ReadBack{}
	}
	p, err := b.profile()
	if err != nil {
		return protocol.ReadBack{Drifted: []string{err.Error()}}
	}
	if reason, _ := p.whyNotApplied(b.name); reason != "" {
		return protocol.ReadBack{Drifted: []string{reason}}
	}
	return protocol.ReadBack{}
}

func (b *backend) Restore() error {
	if b.name != "" {
		b.name = ""
		b.deadline = time.Time{}
	}
	objects, err := b.listTuned(b.ctx, b.node.Name)
	if err != nil {
		return markUnavailable(err)
	}
	// p is nil if the operator has no Profile for the node.
	p, err := b.profile()
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	for _, object := range objects {
		// Were it deleted before a slow node has acted on it, the node would look restored, and be tuned later.
		notReportedYet := p != nil && p.Status.TunedProfile != object.GetName()
		if notReportedYet && b.clock.Since(object.GetCreationTimestamp().Time) < b.Timeout {
			return fmt.Errorf("%w: the node has not reported on the profile yet", protocol.ErrPending)
		}
	}
	if len(objects) > 0 {
		if err := b.deleteTuned(b.ctx, b.node.Name); err != nil {
			return markUnavailable(err)
		}
	}
	if p != nil && !p.restored() {
		return b.await("the node has not reported its own profile as applied")
	}
	return b.await("")
}

func (b *backend) Machine() v1alpha1.Machine { return v1alpha1.Machine{} }

func (b *backend) activeProfile() string {
	if p, err := b.profile(); err == nil && p.applied() {
		return p.Status.TunedProfile
	}
	return ""
}

func (b *backend) profile() (*profile, error) {
	object := newObject(profileKind)
	if err := b.cache.Get(b.ctx, client.ObjectKey{Namespace: b.Namespace, Name: b.node.Name}, object); err != nil {
		return nil, err
	}
	p := &profile{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, p); err != nil {
		return nil, err
	}
	return p, nil
}

func (r *reconciler) listTuned(ctx context.Context, node string) ([]unstructured.Unstructured, error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(newObject(tunedKind).GroupVersionKind())
	err := r.client.List(ctx, list, client.InNamespace(r.Namespace), labelsFor(node))
	return list.Items, err
}

func (r *reconciler) deleteTuned(ctx context.Context, node string) error {
	return r.client.DeleteAllOf(ctx, newObject(tunedKind), client.InNamespace(r.Namespace), labelsFor(node))
}

// labelsFor returns the labels of a node's Tuned objects.
func labelsFor(node string) client.MatchingLabels {
	return client.MatchingLabels{labelNode: hash(node)}
}
