package nto

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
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
)

// operator is one node's protocol.Backend: it makes a Tuned for just that node, and reads its Profile.
type operator struct {
	*reconciler
	// The Backend's methods take no arguments of the cluster's, so each reconcile sets these.
	ctx   context.Context //nolint:containedctx // See above.
	node  *corev1.Node
	bench *v1alpha1.BenchNode

	// name is that of the Tuned and its profile, from Apply until Restore.
	name   string
	tuning v1alpha1.NodeTuning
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

func (o *operator) Apply(tuning v1alpha1.NodeTuning) error {
	if tuning.DropCaches {
		return errors.New("the Node Tuning Operator cannot drop caches: that needs the agent")
	}
	if !settings.ChangesNode(tuning) {
		return nil
	}
	p, err := o.profile()
	if err != nil {
		return fmt.Errorf("reading the node's Profile: %w", err)
	}
	if o.name == "" {
		if err := o.create(tuning, p.Spec.Config.TunedProfile); err != nil {
			return err
		}
	}
	missing, final := p.judge(o.name, tuning.Settings)
	if final {
		return errors.New(missing)
	}
	return o.await(missing)
}

func (o *operator) create(tuning v1alpha1.NodeTuning, found string) error {
	host := o.node.Labels[corev1.LabelHostname]
	var matching corev1.NodeList
	if err := o.client.List(o.ctx, &matching, client.MatchingLabels{corev1.LabelHostname: host}); err != nil {
		return err
	}
	if host == "" || len(matching.Items) != 1 {
		return fmt.Errorf("the label %s does not single out this node, so a Tuned cannot", corev1.LabelHostname)
	}
	// A node has one profile, so ours includes the one that it displaces. The
	// name is new for each run: an old status cannot pass for this one's.
	tuning.TunedProfile = cmp.Or(tuning.TunedProfile, found)
	name := namePrefix + hash(o.node.Name+"/"+o.bench.Spec.Hold.ID+"/"+o.bench.Spec.Run.ID)
	object, err := tunedconf.NewObject(name, tuning, tunedconf.Match{Label: corev1.LabelHostname, Value: host}, 0)
	if err != nil {
		return err
	}
	object.Namespace, object.Labels = o.Namespace, map[string]string{labelNode: hash(o.node.Name)}
	object.OwnerReferences = []metav1.OwnerReference{{APIVersion: v1alpha1.GroupVersion.String(), Kind: "BenchNode", Name: o.bench.Name, UID: o.bench.UID}}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return err
	}
	o.name, o.tuning = name, tuning
	return o.client.Create(o.ctx, &unstructured.Unstructured{Object: fields})
}

// await returns nil if nothing is missing, ErrPending until the timeout, and then an error.
func (o *operator) await(missing string) error {
	switch {
	case missing == "":
		o.deadline = time.Time{}
		return nil
	case o.deadline.IsZero():
		o.deadline = time.Now().Add(o.Timeout)
	case time.Now().After(o.deadline):
		return fmt.Errorf("after %v, %s", o.Timeout, missing)
	}
	return fmt.Errorf("%w: %s", protocol.ErrPending, missing)
}

func (o *operator) ReadBack() (v1alpha1.Settings, []string) {
	if o.name == "" {
		return nil, nil
	}
	p, err := o.profile()
	if err != nil {
		return nil, []string{err.Error()}
	}
	if missing, _ := p.judge(o.name, o.tuning.Settings); missing != "" {
		return nil, []string{missing}
	}
	return nil, nil
}

func (o *operator) Restore() error {
	if o.name != "" {
		o.name, o.deadline = "", time.Time{}
	}
	objects := &unstructured.UnstructuredList{}
	objects.SetGroupVersionKind(newObject(tunedKind).GroupVersionKind())
	if err := o.client.List(o.ctx, objects, client.InNamespace(o.Namespace), client.MatchingLabels{labelNode: hash(o.node.Name)}); err != nil {
		return err
	}
	p, err := o.profile()
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	for _, object := range objects.Items {
		// Were it deleted before a slow operator has acted on it, the node would look restored, and be tuned later.
		if err == nil && p.Spec.Config.TunedProfile != object.GetName() && time.Since(object.GetCreationTimestamp().Time) < o.Timeout {
			return fmt.Errorf("%w: the operator has not seen the profile yet", protocol.ErrPending)
		}
	}
	if len(objects.Items) > 0 {
		if err := o.deleteTuned(o.ctx, o.node.Name); err != nil {
			return err
		}
	}
	if err == nil && !p.restored() {
		return o.await("the node has not reported its own profile as applied")
	}
	return o.await("")
}

func (o *operator) Machine() v1alpha1.Machine { return v1alpha1.Machine{} }

func (o *operator) activeProfile() string {
	if p, err := o.profile(); err == nil && p.applied() {
		return p.Status.TunedProfile
	}
	return ""
}

func (o *operator) profile() (*profile, error) {
	object, p := newObject(profileKind), &profile{}
	if err := o.cache.Get(o.ctx, client.ObjectKey{Namespace: o.Namespace, Name: o.node.Name}, object); err != nil {
		return nil, err
	}
	return p, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, p)
}

func (r *reconciler) deleteTuned(ctx context.Context, node string) error {
	return r.client.DeleteAllOf(ctx, newObject(tunedKind), client.InNamespace(r.Namespace), client.MatchingLabels{labelNode: hash(node)})
}
