package bench

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// watchBinds returns a function that lists the pods bound since the call, in the API server's order.
func watchBinds(s stack.T) func() []*corev1.Pod {
	var mu sync.Mutex
	var pods []*corev1.Pod
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(s.Clientset.CoreV1().RESTClient(), "pods", metav1.NamespaceAll,
			fields.OneTermNotEqualSelector("spec.nodeName", "")),
		ObjectType: &corev1.Pod{},
		Handler: cache.ResourceEventHandlerDetailedFuncs{AddFunc: func(pod any, boundBefore bool) {
			mu.Lock()
			defer mu.Unlock()
			if !boundBefore {
				pods = append(pods, pod.(*corev1.Pod))
			}
		}},
	})
	go informer.RunWithContext(s.Context())
	cache.WaitForCacheSync(s.Context().Done(), informer.HasSynced)
	return func() []*corev1.Pod {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(pods)
	}
}

// awaitCount waits for as long as the count keeps growing.
func awaitCount(s stack.T, what string, want int, count func() int) {
	s.Helper()
	for reached := count(); reached < want; reached = count() {
		grew := func(context.Context) (bool, error) { return count() > reached, nil }
		if wait.PollUntilContextTimeout(s.Context(), 250*time.Millisecond, time.Minute, false, grew) != nil {
			s.Fatalf("%d of %d %s", reached, want, what)
		}
	}
}

// mostOvertaken returns the largest number of Benchmarks that one started before, though their names come first.
func mostOvertaken(started []*corev1.Pod) int {
	most := 0
	for i, pod := range started {
		most = max(most, lo.CountBy(started[i:], func(later *corev1.Pod) bool {
			return later.Labels[v1alpha1.LabelBenchmark] < pod.Labels[v1alpha1.LabelBenchmark]
		}))
	}
	return most
}

// Benchmarks of one trial wait for held nodes. The last to arrive is from another namespace.
func BenchmarkQueue(b *testing.B) {
	const waiters, nodes = 300, 10
	s := stack.New(b, lab.Options{}, stack.Options{Webhooks: true})
	s.Must(s.SimulateKubelets(func(pod *corev1.Pod) lab.PodRun {
		return lab.PodRun{UntilDeleted: strings.HasPrefix(pod.Name, "holder"), Duration: time.Second, Log: "score 1\n"}
	}))
	s.WatchTenants()
	s.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "other"}})
	pool := s.AddPool("queue", nodes)
	var holders []*corev1.Pod
	for i := range nodes {
		holders = append(holders, stack.Pod(fmt.Sprint("holder-", i), pool))
		s.Create(holders[i])
		s.AwaitBound(holders[i])
	}
	waiting := func() int { return int(s.Metric(s.Extender.MetricsURL, "quietbench_waiting_pods")) }
	for i := range waiters {
		s.Create(s.Benchmark(fmt.Sprintf("b%03d", i), "repetitions: 1"))
	}
	awaitCount(s, "pods wait", waiters, waiting)
	small := s.Benchmark("small", "repetitions: 1")
	small.Namespace = "other"
	s.Create(small)
	awaitCount(s, "pods wait", waiters+1, waiting)

	started := watchBinds(s)
	count := func() int { return len(started()) }
	s.Remove(holders[0])
	awaitCount(s, "pods started", 1, count)
	if first := started()[0]; first.Namespace != small.Namespace {
		b.Errorf("the first free node went to %s, not to the namespace that held none", first.Name)
	}
	for _, holder := range holders[1:] {
		s.Remove(holder)
	}
	awaitCount(s, "pods started", waiters+1, count)

	calls := s.Metric(s.Extender.MetricsURL, "quietbench_extender_call_duration_seconds") / (waiters + 1)
	b.ReportMetric(calls, "calls/trial")
	if calls >= 5 {
		b.Errorf("%.1f extender calls a trial, want under 5", calls)
	}
	flood := lo.Filter(started(), func(pod *corev1.Pod, _ int) bool { return pod.Namespace != small.Namespace })
	overtaken := mostOvertaken(flood)
	b.ReportMetric(float64(overtaken), "most-overtaken")
	// Pods that get their nodes at the same time are bound in any order.
	if overtaken >= nodes {
		b.Errorf("a Benchmark started before %d older ones, want under %d", overtaken, nodes)
	}
}

// The extender and the scheduler reach the API server through a proxy that delays each request.
func BenchmarkLargeGroupOnASlowAPIServer(b *testing.B) {
	cluster := lab.New(b, lab.Options{NoControllerManager: true})
	slow, err := cluster.SlowKubeconfig(100 * time.Millisecond)
	lab.Check(b, err)
	cluster.Kubeconfig = slow
	running, err := stack.Start(b.Context(), cluster, stack.Options{NoPlanner: true})
	lab.Check(b, err)
	s := stack.T{TB: b, Stack: running}
	for _, group := range []struct{ nodes, pods int }{{nodes: 150, pods: 1}, {nodes: 40, pods: 40}} {
		name := fmt.Sprintf("%d-nodes-%d-pods", group.nodes, group.pods)
		placement := fmt.Sprintf("%s\ngroup: %s\nnodes: %d", s.AddPool(name, group.nodes), name, group.nodes)
		var pods []*corev1.Pod
		for i := range group.pods {
			pods = append(pods, stack.Pod(fmt.Sprint(name, "-", i), placement))
		}
		b.ReportMetric(timeToBind(s, pods, func() {
			s.Must(inParallel(0, len(pods), func(i int) error { return s.Client.Create(b.Context(), pods[i]) }))
		}), name+"-s")
	}
	if ended := s.Metric(s.Extender.MetricsURL, "quietbench_holds_ended_total"); ended > 0 {
		b.Errorf("%v holds ended before their group had started", ended)
	}
}
