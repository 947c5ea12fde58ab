package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/stack"
)

// reportQuiet writes the status of an agent on a quiet node.
func reportQuiet(s stack.T, i int) error {
	now := metav1.Now()
	bench := &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: nodeName(i)}}
	bench.Status = v1alpha1.BenchNodeStatus{
		Backend:   v1alpha1.BackendAgent,
		Heartbeat: &now,
		// This answers every later spec too, so that a release need not wait for the next report.
		ObservedGeneration: math.MaxInt32,
		Conditions: []metav1.Condition{
			{Type: v1alpha1.ConditionRestored, Status: metav1.ConditionTrue, Reason: "Restored", LastTransitionTime: now},
			{Type: v1alpha1.ConditionQuiet, Status: metav1.ConditionTrue, Reason: "Quiet", LastTransitionTime: now},
		},
	}
	patch, err := json.Marshal(bench)
	if err != nil {
		return err
	}
	return s.Client.Status().Patch(s.Context(), bench, client.RawPatch(types.MergePatchType, patch))
}

// hold puts a benchmark pod on a node, with its hold. The extender taints the node, and frees it after the pod.
func hold(s stack.T, node, group string) (*corev1.Pod, error) {
	pod := stack.Pod(group, "group: "+group)
	pod.Spec.NodeName = node
	if err := s.Client.Create(s.Context(), pod); err != nil {
		return nil, err
	}
	bench := &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: node}}
	before := bench.DeepCopy()
	bench.Spec.Hold = &v1alpha1.Hold{
		ID: group, Namespace: pod.Namespace, Group: group, Pool: stack.Pool()[v1alpha1.LabelPool], Nodes: 1,
		Pods:  []v1alpha1.HeldPod{{Name: pod.Name, UID: pod.UID}},
		Since: metav1.Now(), Expires: metav1.NewTime(time.Now().Add(time.Hour)),
	}
	return pod, s.Client.Patch(s.Context(), bench, client.MergeFrom(before))
}

// keepPoolChanging has each node report once a minute, and one in a hundred held, with five new holds a second.
// The holds are on nodes that fail the label, so the same nodes pass throughout. stop returns the rates reached.
func keepPoolChanging(s stack.T, size int) (stop func() (reportsPerSecond, holdsPerSecond float64)) {
	ctx, cancel := context.WithCancel(s.Context())
	started := time.Now()
	var running errgroup.Group
	// Without a limit, writes pile up on an API server that is short of CPU, until they time out.
	running.SetLimit(8)
	repeat := func(interval time.Duration, count *int, do func(i int) error) {
		running.Go(func() error {
			for ticks := time.Tick(interval); ctx.Err() == nil; *count++ {
				if err := do(*count); err != nil {
					return err
				}
				<-ticks
			}
			return nil
		})
	}
	var reports, holds int
	repeat(time.Minute/time.Duration(size), &reports, func(i int) error {
		// One slow write must not lower the rate.
		running.Go(func() error { return reportQuiet(s, i%size) })
		return nil
	})
	var holders []*corev1.Pod
	repeat(time.Second/5, &holds, func(i int) error {
		pod, err := hold(s, nodeName(10*i%size), fmt.Sprint("holder-", size, "-", i))
		holders = append(holders, pod)
		if err != nil || i < size/100 {
			return err
		}
		return s.Client.Delete(s.Context(), holders[i-size/100], client.GracePeriodSeconds(0))
	})
	return func() (float64, float64) {
		cancel()
		ended := time.Now()
		elapsed := ended.Sub(started).Seconds()
		s.Must(running.Wait())
		for _, pod := range holders[max(0, holds-size/100):] {
			s.Must(s.Client.Delete(s.Context(), pod, client.GracePeriodSeconds(0)))
		}
		var benches v1alpha1.BenchNodeList
		s.Must(s.Client.List(s.Context(), &benches))
		silent := lo.CountBy(benches.Items, func(b v1alpha1.BenchNode) bool { return benchnode.BackendOf(&b, ended) == "" })
		if silent > 0 {
			s.Errorf("the reports of %d nodes were too old: the API server could not keep up", silent)
		}
		return float64(reports) / elapsed, float64(holds) / elapsed
	}
}
