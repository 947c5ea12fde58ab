package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// Of each ten nodes, one fails the label, one the field and two the utilization.
const scalePlacement = `
nodeSelectorTerms:
- matchExpressions: [{key: disk, operator: In, values: [nvme]}]
  matchFields:
  - {key: status.nodeInfo.kernelVersion, operator: Gt, values: ["5.15"]}
  - {key: status.allocatable.memory, operator: Gt, values: [8Gi]}
utilization: {deviation: true, low: {cpu: 10, memory: 10}, high: {cpu: 10, memory: 10}}`

const (
	podsPerNode = 10
	cycles      = 1000
)

func nodeName(i int) string { return fmt.Sprintf("node-%04d", i) }

func addLoadedNode(s stack.T, i int) error {
	node := lab.NodeObject(nodeName(i), stack.Pool())
	node.Labels["disk"] = "nvme"
	node.Status.NodeInfo.KernelVersion = "6.8.0-45-generic"
	cpu := 40 + int64(i%37)
	switch i % 10 {
	case 0:
		node.Labels["disk"] = "hdd"
	case 1:
		node.Status.NodeInfo.KernelVersion = "5.4.0-150-generic"
	case 2, 3:
		cpu = 300
	}
	if err := s.AddSimulatedNode(s.Context(), node); err != nil {
		return err
	}
	bench := &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: node.Name}}
	if err := s.Client.Create(s.Context(), bench); err != nil {
		return err
	}
	for n := range podsPerNode {
		pod := stack.OrdinaryPod(fmt.Sprintf("load-%d-%d", i, n))
		pod.Spec.NodeName = node.Name
		pod.Spec.Containers[0].Resources.Requests = corev1.ResourceList{
			corev1.ResourceCPU:    *resource.NewMilliQuantity(cpu, resource.DecimalSI),
			corev1.ResourceMemory: resource.MustParse("128Mi"),
		}
		if err := s.Client.Create(s.Context(), pod); err != nil {
			return err
		}
	}
	return nil
}

// schedulingCycle is filter and then prioritize, as the scheduler calls them.
// It returns milliseconds and the nodes that passed.
func schedulingCycle(s stack.T, url string, names []string) (float64, int) {
	call := func(verb string, names *[]string, result any) {
		body, err := json.Marshal(extenderv1.ExtenderArgs{Pod: stack.Pod("probe", scalePlacement), NodeNames: names})
		s.Must(err)
		response, err := http.Post(url+verb, "application/json", bytes.NewReader(body))
		s.Must(err)
		defer response.Body.Close()
		s.Must(json.NewDecoder(response.Body).Decode(result))
	}
	started := time.Now()
	var filtered extenderv1.ExtenderFilterResult
	var scores extenderv1.HostPriorityList
	call("/filter", &names, &filtered)
	if filtered.Error != "" {
		s.Fatal(filtered.Error)
	}
	call("/prioritize", filtered.NodeNames, &scores)
	return time.Since(started).Seconds() * 1000, len(scores)
}

func BenchmarkFilterAndPrioritize(b *testing.B) {
	s := stack.T{TB: b, Stack: &stack.Stack{Cluster: lab.New(b, lab.Options{NoControllerManager: true})}}
	address, err := lab.FreeAddress()
	s.Must(err)
	self, err := os.Executable()
	s.Must(err)
	plain, err := s.StartProcess("plain", self, baselineArgument, address)
	s.Must(err)
	s.Must(s.AwaitURL(b.Context(), plain, "http://"+address))

	var names []string
	var medians []float64
	for _, size := range []int{500, 5000} {
		s.Must(inParallel(len(names), size, func(i int) error { return addLoadedNode(s, i) }))
		for len(names) < size {
			names = append(names, nodeName(len(names)))
		}
		s.Must(inParallel(0, size, func(i int) error { return reportQuiet(s, i) }))
		extender, url, err := s.StartExtender(b.Context(), fmt.Sprint("extender-", size), stack.Options{})
		s.Must(err)
		stop := keepPoolChanging(s, size)
		var ours, theirs []float64
		// In strict alternation, this process's garbage collections would fall on the same side each time.
		for _, draw := range rand.New(rand.NewPCG(1, 1)).Perm(2 * cycles) {
			if draw >= cycles {
				elapsed, _ := schedulingCycle(s, "http://"+address, names)
				theirs = append(theirs, elapsed)
				continue
			}
			elapsed, passed := schedulingCycle(s, url, names)
			ours = append(ours, elapsed)
			if passed != size*6/10 {
				b.Fatalf("%d of %d nodes passed", passed, size)
			}
		}
		reports, holds := stop()
		medians = append(medians, quantile(0.5, ours))
		if size == 5000 {
			b.ReportMetric(quantile(0.5, ours), "p50-ms")
			b.ReportMetric(quantile(0.5, theirs), "plain-p50-ms")
			b.ReportMetric(quantile(0.5, ours)/quantile(0.5, theirs), "p50/plain")
			b.ReportMetric(quantile(0.99, ours)/quantile(0.99, theirs), "p99/plain")
			b.ReportMetric(medians[1]/medians[0], "p50/500-nodes")
			b.ReportMetric(peakMiB(s, extender.Process), "peak-MiB")
			b.ReportMetric(reports, "reports/s")
			b.ReportMetric(holds, "holds/s")
			b.Logf("%.1f ms against %.1f ms, at %.0f reports and %.1f new holds a second",
				medians[1], quantile(0.5, theirs), reports, holds)
			if medians[1] > quantile(0.5, theirs) {
				b.Error("the median is above the plain extender's")
			}
		}
		s.Must(extender.Stop())
	}
}

func peakMiB(s stack.T, process *lab.Process) float64 {
	proc, err := procfs.NewProc(process.PID())
	s.Must(err)
	status, err := proc.NewStatus()
	s.Must(err)
	return float64(status.VmHWM) / (1 << 20)
}
