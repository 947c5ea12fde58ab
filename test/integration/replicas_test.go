package integration

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// Calls alternate between the replicas, so one filters and the other binds, and both release.
func TestTwoReplicasNeverGiveANodeTwoHolders(t *testing.T) {
	var replicas [2]*url.URL
	var calls atomic.Int64
	balancer := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(replicas[calls.Add(1)%2]) },
	})
	defer balancer.Close()
	s := stack.New(t, lab.Options{NoControllerManager: true}, stack.Options{
		NoPlanner: true,
		Configure: func(config *lab.SchedulerConfig) { config.Extenders[0].URLPrefix = balancer.URL },
	})
	_, second, err := s.StartExtender(t.Context(), "extender-2", stack.Options{})
	s.Must(err)
	for i, address := range []string{s.URL, second} {
		replicas[i], err = url.Parse(address)
		s.Must(err)
	}
	s.Must(s.SimulateKubelets(behave))
	tenants := s.WatchTenants()
	s.AddPool("race", 10)
	pods := make([]*corev1.Pod, 200)
	if testing.Short() {
		pods = pods[:40]
	}
	for i := range pods {
		pods[i] = brief(fmt.Sprintf("racer-%d", i), "")
		s.Create(pods[i])
	}
	awaitSucceeded(s, pods...)
	s.AwaitFree("race")
	if tenants.Bound() != len(pods) {
		t.Errorf("the watch saw %d pods bound, want %d", tenants.Bound(), len(pods))
	}
}

func TestOrdinaryPodsNeverReachTheExtender(t *testing.T) {
	if testing.Short() {
		t.Skip("schedules 2,000 pods")
	}
	s := stack.New(t, lab.Options{NoControllerManager: true},
		stack.Options{NoPlanner: true, ClusterScheduler: true, Webhooks: true})
	s.AddPool("shared", 20)
	schedule := func(prefix string) {
		for i := range 1000 {
			s.Create(stack.OrdinaryPod(fmt.Sprintf("%s-%d", prefix, i)))
		}
		s.Eventually(func() error {
			var unbound corev1.PodList
			if err := s.Client.List(t.Context(), &unbound, client.MatchingFields{"spec.nodeName": ""}); err != nil {
				return err
			}
			if len(unbound.Items) > 0 {
				return fmt.Errorf("%d pods are not bound", len(unbound.Items))
			}
			return nil
		})
	}
	calls := func() float64 { return s.Metric(s.Extender.MetricsURL, "quietbench_extender_call_duration_seconds") }
	schedule("while-up")
	if got := calls(); got != 0 {
		t.Errorf("ordinary pods caused %v calls", got)
	}

	marked := stack.OrdinaryPod("marked")
	marked.Labels = map[string]string{v1alpha1.LabelBenchmark: "mine"}
	waits := marked.DeepCopy()
	waits.Name = "waits"
	waits.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "test"}}
	s.Create(marked, waits)
	s.AwaitBound(marked)
	slot := marked.Spec.Containers[0].Resources.Limits[v1alpha1.ResourceSlot]
	if !slot.Equal(resource.MustParse("1")) || calls() == 0 {
		t.Errorf("the marked pod has the slot %v and caused %v calls", slot, calls())
	}

	s.Must(s.Extender.Stop())
	s.Patch(waits, "spec: {schedulingGates: null}")
	s.AwaitRefusal(waits, "connection refused")
	s.Remove(waits)
	schedule("while-down")
}

func TestTheAdministratorsLimits(t *testing.T) {
	s := start(t, lab.Options{NoControllerManager: true}, stack.Options{
		NoPlanner: true,
		Flags:     []string{"--max-nodes-per-pool=2", "--max-nodes-per-namespace=3", "--max-hold=12s"},
		// This also runs the scheduler with whole nodes in its calls.
		Configure: func(config *lab.SchedulerConfig) { config.Extenders[0].NodeCacheCapable = false },
	})
	first := s.AddPool("first", 3)
	second := s.AddPool("second", 3)
	holders := []*corev1.Pod{stack.Pod("a", first), stack.Pod("b", first), stack.Pod("c", second)}
	for _, pod := range holders {
		s.Create(pod)
		s.AwaitBound(pod)
	}
	overPool := brief("over-pool", first)
	overNamespace := brief("over-namespace", second)
	s.Create(overPool, overNamespace)
	s.AwaitRefusal(overPool, "pool that has reached its limit")
	s.AwaitRefusal(overNamespace, "namespace's limit")
	for _, pod := range holders {
		awaitGone(s, pod)
	}
	awaitSucceeded(s, overPool, overNamespace)
	s.AwaitFree("")
	if got := s.Metric(s.Extender.MetricsURL, "quietbench_holds_ended_total", "Finished"); got != 3 {
		t.Errorf("%v holds expired, want 3", got)
	}
}

func TestAnExtenderWithEmptyCachesIsNotReady(t *testing.T) {
	s := stack.T{TB: t, Stack: &stack.Stack{Cluster: lab.New(t, lab.Options{NoControllerManager: true, NoCRDs: true})}}
	address, err := lab.FreeAddress()
	s.Must(err)
	extender, err := s.StartQuietbench(t.Context(), "extender", "extender", "--listen", address)
	s.Must(err)
	s.Must(s.AwaitURL(t.Context(), extender, "http://"+address+"/healthz"))
	args := extenderv1.ExtenderArgs{Pod: stack.Pod("early", ""), NodeNames: &[]string{"any"}}
	contains(s, call[extenderv1.ExtenderFilterResult](s, "http://"+address+"/filter", args).Error, "not ready")
	response, err := http.Get("http://" + address + "/readyz")
	s.Must(err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusServiceUnavailable {
		t.Errorf("/readyz answered %d", response.StatusCode)
	}
	s.Must(s.ApplyFiles(t.Context(), "../../deploy/crds/*.yaml"))
	s.Must(s.AwaitURL(t.Context(), extender, "http://"+address+"/readyz"))
	s.Must(extender.Stop())
}
