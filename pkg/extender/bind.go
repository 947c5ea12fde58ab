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

// bindTimeout is just under the httpTimeout of the scheduler configurations
// that we ship. Waiting inside the call spares the pod the scheduler's back-off.
const bindTimeout = 25 * time.Second

// errAlreadyBound is a success: the scheduler has repeated a call whose answer it did not get.
var errAlreadyBound = errors.New("the pod is already bound to that node")

func (e *extender) bind(
	ctx context.Context, args *extenderv1.ExtenderBindingArgs,
) (*extenderv1.ExtenderBindingResult, error) {
	if args.PodName == "" || args.PodNamespace == "" || args.Node == "" {
		return nil, errors.New("PodName, PodNamespace and Node are required")
	}
	log := logr.FromContextOrDiscard(ctx).WithValues("pod", args.PodNamespace+"/"+args.PodName, "node", args.Node)
	ctx, cancel := context.WithTimeout(logr.NewContext(ctx, log), bindTimeout)
	defer cancel()
	if err := e.bindPod(ctx, args); err != nil && !errors.Is(err, errAlreadyBound) {
		log.Info("Did not bind the pod", "reason", err.Error())
		return &extenderv1.ExtenderBindingResult{Error: withoutPercentSigns(err.Error())}, nil
	}
	log.V(1).Info("Bound the pod")
	return &extenderv1.ExtenderBindingResult{}, nil
}

// bindPod reserves the group's nodes, waits until they are tuned and idle, and binds the pod.
func (e *extender) bindPod(ctx context.Context, args *extenderv1.ExtenderBindingArgs) error {
	if err := e.checkReady(); err != nil {
		return err
	}
	pod, reservation, err := e.claimAndReserve(ctx, args)
	if err != nil {
		return err
	}
	if err := e.awaitNodes(ctx, pod, reservation); err != nil {
		return err
	}
	return retry.OnError(retry.DefaultRetry, apierrors.IsConflict, func() error {
		return e.createBinding(ctx, args, reservation)
	})
}

func (e *extender) claimAndReserve(
	ctx context.Context, args *extenderv1.ExtenderBindingArgs,
) (*corev1.Pod, placement.Reservation, error) {
	// The scheduler is already filtering for the next pod, so claim the node before any call to the API server.
	releaseClaim := e.cache.Claim(func(pool *placement.Pool) (placement.GroupKey, []string) {
		return pool.GroupOfPod(args.PodUID), []string{args.Node}
	})
	defer releaseClaim()
	pod, err := e.getUnboundPod(ctx, args)
	if err != nil {
		return nil, placement.Reservation{}, err
	}
	reservation, err := e.reserve(ctx, pod, args.Node)
	return pod, reservation, err
}

func (e *extender) getUnboundPod(ctx context.Context, args *extenderv1.ExtenderBindingArgs) (*corev1.Pod, error) {
	pod := &corev1.Pod{}
	if err := e.client.Get(ctx, client.ObjectKey{Namespace: args.PodNamespace, Name: args.PodName}, pod); err != nil {
		return nil, err
	}
	switch {
	case args.PodUID != pod.UID:
		return nil, fmt.Errorf("the pod's UID is not %q: it was replaced", args.PodUID)
	case pod.Spec.NodeName == args.Node:
		return nil, errAlreadyBound
	case pod.Spec.NodeName != "":
		return nil, fmt.Errorf("the pod is already bound to %s", pod.Spec.NodeName)
	case pod.DeletionTimestamp != nil:
		return nil, errors.New("the pod is being deleted")
	}
	return pod, nil
}

// awaitNodes waits until the cache shows all the group's nodes tuned and idle.
func (e *extender) awaitNodes(ctx context.Context, pod *corev1.Pod, r placement.Reservation) error {
	var notReady *holds.NotReadyError
	// If ctx ends, notReady says what was being waited for.
	_ = e.cache.WaitFor(ctx, func(pool *placement.Pool) bool {
		notReady = holds.CheckAllReady(pool, r, e.clock.Now())
		return notReady == nil || notReady.Final
	})
	if notReady == nil {
		return nil
	}
	tryAnotherNode := notReady.Phase == v1alpha1.RunNoisy && notReady.Final
	switch {
	case notReady.Phase == v1alpha1.RunFailed:
		// Without the annotation, the pod would take and fail one node after another.
		return errors.Join(notReady, e.annotate(ctx, pod, v1alpha1.AnnotationSettingFailed, notReady.Error()))
	case notReady.Phase == v1alpha1.RunInterrupted || tryAnotherNode:
		return errors.Join(notReady, e.cancelReservation(ctx, r))
	}
	return notReady
}

// createBinding confirms with the API server what the cache showed, and binds the pod. The pod is
// read before the holds, and the Binding carries its resourceVersion. A release marks the hold and
// then touches the pod, so either the mark is seen here or the Binding fails.
func (e *extender) createBinding(
	ctx context.Context, args *extenderv1.ExtenderBindingArgs, r placement.Reservation,
) error {
	pod, err := e.getUnboundPod(ctx, args)
	if err != nil {
		return err
	}
	benches, err := mapInParallel(r.Nodes, func(name string) (*v1alpha1.BenchNode, error) {
		return e.confirmReady(ctx, r, name)
	})
	if err != nil {
		return err
	}
	target := benches[slices.Index(r.Nodes, r.Target)]
	if !slices.Contains(target.Spec.Hold.Pods, r.Pod) {
		return fmt.Errorf("the hold on %s no longer names the pod", r.Target)
	}
	noiseChecked := benchnode.RunPhaseOf(target) == v1alpha1.RunReady && target.Status.Run.Noise != nil
	return e.client.SubResource("binding").Create(ctx, pod, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       pod.Namespace,
			Name:            pod.Name,
			UID:             pod.UID,
			ResourceVersion: pod.ResourceVersion,
			Annotations:     map[string]string{v1alpha1.AnnotationNoiseChecked: strconv.FormatBool(noiseChecked)},
		},
		Target: corev1.ObjectReference{Kind: "Node", Name: r.Target},
	})
}

// confirmReady returns a BenchNode as the API server has it, if its node is tainted and ready for the reservation.
func (e *extender) confirmReady(
	ctx context.Context, r placement.Reservation, name string,
) (*v1alpha1.BenchNode, error) {
	node, bench, err := e.syncTaint(ctx, name)
	if err != nil {
		return nil, err
	}
	if notReady := holds.CheckReady(r, node, bench, e.clock.Now()); notReady != nil {
		return nil, notReady
	}
	return bench, nil
}
