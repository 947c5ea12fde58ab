package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// TestFleet runs two Benchmarks on 8 nodes, of which one has a slow network card and one a broken disk.
func TestFleet(t *testing.T) {
	if testing.Short() {
		t.Skip("runs several Benchmarks on each of 8 nodes")
	}
	const slowCard, brokenDisk = "rack-5", "rack-2"
	s := start(t, lab.Options{}, stack.Options{Webhooks: true})
	var runs atomic.Int32
	s.Must(s.SimulateKubelets(func(pod *corev1.Pod) lab.PodRun {
		run := lab.PodRun{Duration: 20 * time.Millisecond}
		rate := 9400 + 10*(runs.Add(1)%7)
		switch pod.Spec.Containers[0].Args[0] {
		case "serve":
			run.UntilDeleted = true
		case "send":
			if pod.Spec.NodeName == slowCard || serverNodeOf(s, pod) == slowCard {
				rate /= 2
			}
		case "write to " + brokenDisk:
			run.ExitCode = 1
		}
		run.Log = fmt.Sprintln("rate", rate)
		return run
	}))
	network := rated(s, "rack", 8, "send", "everyNode: true\nrepetitions: 3")
	disk := network.DeepCopy()
	network.Name = "network"
	network.Spec.Placement.Nodes = 2
	network.Spec.Workload.Server = "containers: [{name: server, image: any, args: [serve]}]"
	disk.Name = "disk"
	disk.Spec.Repetitions = v1alpha1.Repetitions{Min: 1, Max: 1}
	disk.Spec.Metrics = []v1alpha1.ComparedMetric{{MetricSelector: v1alpha1.MetricSelector{Name: "rate"}, Min: "9000"}}
	disk.Spec.Workload.Template = stack.Script("write to {{ .node }}")

	report := filepath.Join(t.TempDir(), "fleet.html")
	printed := startRun(s, manifestOf(s, network)+manifestOf(s, disk), "--report", report).exits(2)
	t.Log(printed)
	const headline = "8 nodes: 1 failed (rack-5), 1 had errors (rack-2), 6 passed"
	contains(s, printed, headline, "rack-5 in network: worse than its like nodes")
	page, err := os.ReadFile(report)
	s.Must(err)
	contains(s, string(page), headline)

	var saved struct{ Fleet results.Fleet }
	s.Must(json.Unmarshal([]byte(s.Output("", "results", "network", "disk", "-o", "json")), &saved))
	var rows []string
	for _, node := range saved.Fleet.Nodes {
		rows = append(rows, fmt.Sprint(node.Name, " ", node.Results[0].Verdict, " ", node.Results[1].Verdict))
	}
	want(s, "verdicts", rows, "rack-5 FAIL PASS", "rack-2 PASS ERROR",
		"rack-0 PASS PASS", "rack-1 PASS PASS", "rack-3 PASS PASS", "rack-4 PASS PASS", "rack-6 PASS PASS", "rack-7 PASS PASS")
	if list := s.Output("", "list"); !strings.Contains(list, "1 failed (rack-5)") {
		t.Errorf("the list does not name the node:\n%s", list)
	}
}

func serverNodeOf(s stack.T, pod *corev1.Pod) string {
	var server corev1.Pod
	name := client.ObjectKey{Namespace: pod.Namespace, Name: pod.Labels[v1alpha1.LabelTrial] + "-server"}
	if err := s.Client.Get(s.Context(), name, &server); err != nil {
		s.Errorf("finding the server of %s: %v", pod.Name, err)
	}
	return server.Spec.NodeName
}
