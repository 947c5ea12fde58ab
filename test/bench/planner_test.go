package bench

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// fleet is 50 simulated nodes that count how often each trial's pod has run.
type fleet struct {
	stack.T
	mu   sync.Mutex
	runs map[string]int
}

func newFleet(b *testing.B) *fleet {
	f := &fleet{T: stack.New(b, lab.Options{}, stack.Options{}), runs: map[string]int{}}
	f.AddPool("fleet", 50)
	f.WatchTenants()
	f.Must(f.SimulateKubelets(func(pod *corev1.Pod) lab.PodRun {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.runs[pod.Labels[v1alpha1.LabelTrial]]++
		return lab.PodRun{Duration: 10 * time.Millisecond, Log: "rate 100\n"}
	}))
	return f
}

// run kills the planner as the count of finished trials passes each of kills, and checks that each trial ran once.
func (f *fleet) run(trials int, kills []int) *v1alpha1.Benchmark {
	benchmark := f.Benchmark(fmt.Sprint("trials-", trials), fmt.Sprintf(`
matrix: {scenario: {from: 1, to: %d}, side: [a, b, c, d]}
compare: [side]
repetitions: 5
customMetrics: [{name: rate, regex: 'rate (\d+)'}]`, trials/20))
	f.Create(benchmark)
	for finished := 0; finished < trials; finished = int(benchmark.Status.Trials.Finished()) {
		if len(kills) > 0 && finished >= kills[0] {
			f.Must(f.Planner.Restart())
			kills = kills[1:]
		}
		f.AwaitStatus(benchmark, func(status v1alpha1.BenchmarkStatus) bool {
			return int(status.Trials.Finished()) > finished
		})
	}
	recorded := f.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	f.AwaitNoWorkloads(benchmark)
	f.AwaitFree("")
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, trial := range recorded {
		if f.runs[trial.Name] != 1 || trial.Status.Outcome != v1alpha1.OutcomeSucceeded {
			f.Errorf("%s ran %d times and is %s: %s",
				trial.Name, f.runs[trial.Name], trial.Status.Outcome, trial.Status.Message)
		}
	}
	if len(recorded) != trials || len(kills) > 0 {
		f.Errorf("%d Trials for %d trials, with %d kills left", len(recorded), trials, len(kills))
	}
	return benchmark
}

// cost is the planner's API writes and CPU seconds so far.
func (f *fleet) cost() (writes, cpu float64) {
	return f.Metric(f.Planner.MetricsURL, "rest_client_requests_total", "GET"), plannerCPU(f.T)
}

func BenchmarkPlannerCostPerTrial(b *testing.B) {
	f := newFleet(b)
	var writes, cpu []float64
	for _, trials := range []int{200, 2000} {
		writesBefore, cpuBefore := f.cost()
		f.run(trials, nil)
		writesAfter, cpuAfter := f.cost()
		writes = append(writes, (writesAfter-writesBefore)/float64(trials))
		cpu = append(cpu, (cpuAfter-cpuBefore)/float64(trials))
	}
	b.ReportMetric(writes[1], "writes/trial")
	b.ReportMetric(cpu[1]*1000, "cpu-ms/trial")
	b.ReportMetric(writes[1]/writes[0], "writes/200-trials")
	b.ReportMetric(cpu[1]/cpu[0], "cpu/200-trials")
}

func BenchmarkPlannerKilledTwentyTimes(b *testing.B) {
	kills := rand.New(rand.NewPCG(1, 1)).Perm(1800)[:20]
	slices.Sort(kills)
	status, err := json.Marshal(newFleet(b).run(2000, kills).Status)
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(len(status)), "status-bytes")
}

// refusalMiB caps the memory of a plan that must be refused.
const refusalMiB = 256

func BenchmarkPlan(b *testing.B) {
	s := stack.T{TB: b, Stack: &stack.Stack{Cluster: &lab.Cluster{}}}
	for _, c := range []struct {
		name, matrix, script, refusal string
	}{
		{
			name:   "one-variant",
			matrix: "{a: [1], b: [1]}",
			script: "{{ .a }} {{ .b }}",
		},
		{
			name:   "100000-variants",
			matrix: "{a: {from: 1, to: 1000}, b: {from: 1, to: 100}}",
			script: "{{ .a }} {{ .b }}",
		},
		{
			name:    "10^12-variants",
			matrix:  "{a: &n {from: 1, to: 10000}, b: *n, c: *n}",
			script:  "{{ .a }}",
			refusal: "variants",
		},
		{
			name:    "endless-loop",
			matrix:  "{}",
			script:  "{{ range 1000000000000 }}{{ end }}",
			refusal: "steps",
		},
		{
			name:    "endless-growth",
			matrix:  "{}",
			script:  `{{ $s := "x" }}{{ range 100 }}{{ $s = print $s $s }}{{ end }}`,
			refusal: "the template makes more than",
		},
	} {
		b.Run(c.name, func(b *testing.B) {
			file := filepath.Join(b.TempDir(), "benchmark.yaml")
			manifest := fmt.Appendf(nil, `
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: big}
spec: {matrix: %s, workload: {template: %q}}`, c.matrix, stack.Script(c.script))
			s.Must(os.WriteFile(file, manifest, 0o600))
			cmd := s.In(b).Command("plan", "--offline", "-o", "json", "-f", file)
			var stderr strings.Builder
			cmd.Stderr = &stderr
			if c.refusal != "" {
				limitMemory := fmt.Sprintf(`ulimit -d %d && exec "$@"`, refusalMiB<<10)
				cmd.Path = "/bin/sh"
				cmd.Args = append([]string{"sh", "-c", limitMemory, "sh"}, cmd.Args...)
			}
			b.ResetTimer()
			// Running out of memory fails too, but without the message.
			if err := cmd.Run(); (err != nil) != (c.refusal != "") || !strings.Contains(stderr.String(), c.refusal) {
				b.Fatalf("plan: %v\n%.1000s", err, &stderr)
			}
			b.ReportMetric(b.Elapsed().Seconds(), "wall-s")
			b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s")
		})
	}
}
