package bench

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// timeToBind returns the seconds from the start of act until the pods are all bound.
func timeToBind(s stack.T, pods []*corev1.Pod, act func()) float64 {
	waiting := map[string]bool{}
	for _, pod := range pods {
		waiting[pod.Name] = true
	}
	ctx, cancel := context.WithTimeout(s.Context(), 2*time.Minute)
	defer cancel()
	bound := cache.NewListWatchFromClient(s.Clientset.CoreV1().RESTClient(), "pods", metav1.NamespaceDefault,
		fields.OneTermNotEqualSelector("spec.nodeName", ""))
	var started time.Time
	_, err := watchtools.UntilWithSync(ctx, bound, &corev1.Pod{}, func(cache.Store) (bool, error) {
		started = time.Now()
		act()
		return false, nil
	}, func(event watch.Event) (bool, error) {
		delete(waiting, event.Object.(*corev1.Pod).Name)
		return len(waiting) == 0, nil
	})
	s.Must(err)
	return time.Since(started).Seconds()
}

func BenchmarkBinding(b *testing.B) {
	s := stack.New(b, lab.Options{NoControllerManager: true}, stack.Options{NoPlanner: true, DefaultScheduler: true})
	s.Must(s.SimulateKubelets(func(*corev1.Pod) lab.PodRun { return lab.PodRun{UntilDeleted: true} }))

	single := s.AddPool("single", 1)
	holder := stack.Pod("first", single)
	s.Create(holder)
	s.AwaitBound(holder)
	var wakes []float64
	for i := range 10 {
		next := stack.Pod(fmt.Sprint("next-", i), single)
		s.Create(next)
		s.AwaitRefusal(next, "held by another")
		wakes = append(wakes, timeToBind(s, []*corev1.Pod{next}, func() { s.Remove(holder) }))
		holder = next
	}
	b.ReportMetric(quantile(0.5, wakes), "wake-p50-s")
	b.ReportMetric(slices.Max(wakes), "wake-max-s")

	// Each node has a different load, so that all the pods prefer the same one.
	pool := s.AddPool("burst", 50)
	var ours, ordinary []*corev1.Pod
	for i := range 50 {
		load := stack.OrdinaryPod(fmt.Sprint("load-", i))
		load.Spec.NodeName = fmt.Sprint("burst-", i)
		load.Spec.Containers[0].Resources.Requests = corev1.ResourceList{
			corev1.ResourceCPU: *resource.NewMilliQuantity(int64(30*i), resource.DecimalSI),
		}
		s.Create(load)
		ours = append(ours, stack.Pod(fmt.Sprint("burst-", i), pool))
		ordinary = append(ordinary, stack.OrdinaryPod(fmt.Sprint("plain-", i)))
	}
	burst := func(pods []*corev1.Pod) float64 {
		return timeToBind(s, pods, func() {
			s.Must(inParallel(0, len(pods), func(i int) error { return s.Client.Create(b.Context(), pods[i]) }))
		})
	}
	b.ReportMetric(burst(ordinary), "burst-ordinary-s")
	b.ReportMetric(burst(ours), "burst-s")
}
