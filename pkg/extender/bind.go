package extender

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/internal/pool/holds"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// bindPatience is just under the httpTimeout of the scheduler configurations
// that we ship. Waiting inside the call spares the pod the scheduler's back-off.
const bindPatience = 25 * time.Second

var errBound = errors.New("the pod is already bound there")

func (e *extender) bind(ctx context.Context, args *extenderv1.ExtenderBindingArgs) (*extenderv1.ExtenderBindingResult, error) {
	if args.PodName == "" || args.PodNamespace == "" || args.Node == "" {
		return nil, errors.New("it needs PodName, PodNamespace and Node")
	}
	log := logr.FromContextOrDiscard(ctx).WithValues("pod", args.PodNamespace+"/"+args.PodName, "node", args.Node)
	ctx, cancel := context.WithTimeout(logr.NewContext(ctx, log), bindPatience)
	defer cancel()
	if err := e.place(ctx, args); err != nil && !errors.Is(err, errBound) {
		log.Info("Did not bind the pod", "reason", err.Error())
		return &extenderv1.ExtenderBindingResult{Error: readable(err.Error())}, nil
	}
	log.V(1).Info("Bound the pod")
	return &extenderv1.ExtenderBindingResult{}, nil
}

func (e *extender) place(ctx context.Context, args *extenderv1.ExtenderBindingArgs) error {
	if err := e.ready(); err != nil {
		return err
	}
	// The scheduler is already filtering for the next pod, so claim the node before any call to the API server.
	done := e.inventory.Claim(func(pool *placement.Pool) (placement.GroupKey, []string) {
		return pool.GroupOfPod(args.PodUID), []string{args.Node}
	})
	var reservation placement.Reservation
	pod, err := e.unboundPod(ctx, args)
	if err == nil {
		reservation, err = e.reserve(ctx, pod, args.Node)
	}
	if done(); err != nil {
		return err
	}
	if err := e.awaitNodes(ctx, pod, reservation); err != nil {
		return err
	}
	return retry.OnError(retry.DefaultRetry, apierrors.IsConflict, func() error { return e.createBinding(ctx, args, reservation) })
}

func (e *extender) unboundPod(ctx context.Context, args *extenderv1.ExtenderBindingArgs) (*corev1.Pod, error) {
	pod := &corev1.Pod{}
	err := e.client.Get(ctx, client.ObjectKey{Namespace: args.PodNamespace, Name: args.PodName}, pod)
	switch {
	case err != nil:
		return nil, err
	case args.PodUID != pod.UID:
		return nil, fmt.Errorf("the pod's UID is not %q: it was replaced", args.PodUID)
	case pod.Spec.NodeName == args.Node:
		return nil, errBound
	case pod.Spec.NodeName != "":
		return nil, fmt.Errorf("the pod is already bound to %s", pod.Spec.NodeName)
	case pod.DeletionTimestamp != nil:
		return nil, errors.New("the pod is being deleted")
	}
	return pod, nil
}

// awaitNodes waits until all the group's nodes are tuned and idle.
func (e *extender) awaitNodes(ctx context.Context, pod *corev1.Pod, r placement.Reservation) error {
	var hitch *holds.NotReadyError
	waited := e.inventory.WaitFor(ctx, func(pool *placement.Pool) bool {
		hitch = nil
		for _, name := range r.Nodes {
			node := pool.Nodes[name]
			if node == nil {
				hitch = &holds.NotReadyError{Node: name, Final: true, Message: "it has left the pool"}
			} else if found := holds.CheckReady(r, node.Node, node.Bench, time.Now()); found != nil {
				hitch = found
			}
			if hitch != nil && hitch.Final {
				break
			}
		}
		return hitch == nil || hitch.Final
	})
	switch {
	case hitch == nil:
		return waited
	case hitch.Phase == v1alpha1.RunFailed:
		// The pod is told, or it would take and fail one node after another.
		return errors.Join(hitch, e.annotate(ctx, pod, v1alpha1.AnnotationSettingFailed, hitch.Error()))
	case hitch.Phase == v1alpha1.RunInterrupted, hitch.Phase == v1alpha1.RunNoisy && hitch.Final:
		return errors.Join(hitch, e.letGo(ctx, r))
	}
	return hitch
}

// createBinding grants what the caches only suggested. The pod is read before
// the holds, and the Binding carries its resourceVersion. A release marks the
// hold and then touches the pod, so either we see the mark or the Binding fails.
func (e *extender) createBinding(ctx context.Context, args *extenderv1.ExtenderBindingArgs, r placement.Reservation) error {
	pod, err := e.unboundPod(ctx, args)
	if err != nil {
		return err
	}
	var checked bool
	for _, name := range r.Nodes {
		node, bench, err := e.syncTaint(ctx, name)
		if err != nil {
			return err
		}
		if hitch := holds.CheckReady(r, node, bench, time.Now()); hitch != nil {
			return hitch
		}
		if name == r.Target {
			if !slices.Contains(bench.Spec.Hold.Pods, r.Pod) {
				return fmt.Errorf("the hold on %s no longer names the pod", name)
			}
			checked = benchnode.RunPhaseOf(bench) == v1alpha1.RunReady && bench.Status.Run.Noise != nil
		}
	}
	return e.client.SubResource("binding").Create(ctx, pod, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, ResourceVersion: pod.ResourceVersion,
			Annotations: map[string]string{v1alpha1.AnnotationNoiseChecked: strconv.FormatBool(checked)},
		},
		Target: corev1.ObjectReference{Kind: "Node", Name: r.Target},
	})
}

// annotate sets one annotation, and reads the pod back.
func (e *extender) annotate(ctx context.Context, pod *corev1.Pod, key, value string) error {
	before := pod.DeepCopy()
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, key, value)
	return e.client.Patch(ctx, pod, client.MergeFrom(before))
}
