package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// loadWindow is how long the planner's CPU use is measured. It is a multiple of its slowest poll.
const loadWindow = time.Minute

func plannerCPU(s stack.T) float64 {
	proc, err := procfs.NewProc(s.Planner.PID())
	s.Must(err)
	stat, err := proc.Stat()
	s.Must(err)
	return stat.CPUTime()
}

// percentOfCore measures the planner while Prometheus would scrape it.
func percentOfCore(s stack.T) float64 {
	const scrapes = 4
	before := plannerCPU(s)
	ticker := time.NewTicker(loadWindow / scrapes)
	defer ticker.Stop()
	for range scrapes {
		<-ticker.C
		s.Metric(s.Planner.MetricsURL, "quietbench_trials")
	}
	return 100 * (plannerCPU(s) - before) / loadWindow.Seconds()
}

func reportPeak(b *testing.B, s stack.T, emptyMiB, limitMiB float64) {
	peak := peakMiB(s, s.Planner.Process)
	b.ReportMetric(peak, "peak-MiB")
	b.ReportMetric(peak/emptyMiB, "peak/empty")
	if peak >= limitMiB {
		b.Errorf("the planner's memory peaked at %.0f MiB, want under %.0f", peak, limitMiB)
	}
}

func BenchmarkPlannerWithAHugePlan(b *testing.B) {
	f := newFleet(b)
	empty := peakMiB(f.T, f.Planner.Process)
	benchmark := f.Benchmark("huge", `
matrix: {scenario: {from: 1, to: 5000}, side: [a, b]}
compare: [side]
repetitions: 500
customMetrics: [{name: rate, regex: 'rate (\d+)'}]`)
	f.Create(benchmark)
	awaitCount(f.T, "trials finished", 200, func() int {
		f.Must(f.Refresh(benchmark))
		return int(benchmark.Status.Trials.Finished())
	})
	reportPeak(b, f.T, empty, 200)
}

func BenchmarkPlannerWithWaitingBenchmarks(b *testing.B) {
	const waiters, nodes = 300, 10
	s := stack.New(b, lab.Options{}, stack.Options{})
	s.Must(s.SimulateKubelets(func(*corev1.Pod) lab.PodRun { return lab.PodRun{UntilDeleted: true} }))
	pool := s.AddPool("queue", nodes)
	for i := range nodes {
		holder := stack.Pod(fmt.Sprint("holder-", i), pool)
		s.Create(holder)
		s.AwaitBound(holder)
	}
	b.ReportMetric(percentOfCore(s), "empty-%core")
	for i := range waiters {
		s.Create(s.Benchmark(fmt.Sprint("waiter-", i), "matrix: {side: [a, b]}\ncompare: [side]"))
	}
	awaitCount(s, "Benchmarks wait", waiters, func() int {
		var benchmarks v1alpha1.BenchmarkList
		s.Must(s.Client.List(s.Context(), &benchmarks))
		return lo.CountBy(benchmarks.Items, func(b v1alpha1.Benchmark) bool {
			return strings.Contains(b.Status.Message, "held by")
		})
	})
	used := percentOfCore(s)
	b.ReportMetric(used, "%core")
	b.ReportMetric(peakMiB(s, s.Planner.Process), "peak-MiB")
	if used >= 2 {
		b.Errorf("%d waiting Benchmarks cost %.1f %% of a core, want under 2", waiters, used)
	}
}

// The Trials are copies of one that has really run.
func BenchmarkPlannerWithFinishedTrials(b *testing.B) {
	const benchmarks, trialsEach, metrics = 5, 2000, 128
	f := newFleet(b)
	empty := peakMiB(f.T, f.Planner.Process)
	sample := f.Benchmark("sample", "repetitions: 1")
	f.Create(sample)
	model := f.AwaitFinished(sample, v1alpha1.BenchmarkSucceeded)[0]
	owners := lo.Times(benchmarks, func(n int) *v1alpha1.Benchmark {
		// Cancelled, so that the planner starts no trials of its own.
		benchmark := f.Benchmark(fmt.Sprint("finished-", n), "cancelled: true")
		f.Create(benchmark)
		return benchmark
	})
	// It would delete a Trial that has no status yet.
	f.Must(f.Planner.Stop())
	for _, benchmark := range owners {
		f.Must(inParallel(0, trialsEach, func(i int) error {
			trial, status := finishedTrial(&model, benchmark, i, metrics)
			if err := f.Client.Create(b.Context(), trial); err != nil {
				return err
			}
			trial.Status = status
			return f.Client.Status().Update(b.Context(), trial)
		}))
	}
	exported := func() int { return int(f.Metric(f.Planner.MetricsURL, "quietbench_result_runs")) }
	f.Must(f.Planner.Start())
	f.Must(f.AwaitURL(b.Context(), f.Planner.Process, f.Planner.ReadyURL))
	awaitCount(f.T, "runs are exported", benchmarks*trialsEach, exported)
	b.ReportMetric(percentOfCore(f.T), "%core")
	reportPeak(b, f.T, empty, 250)
}

// finishedTrial returns a Benchmark's i-th Trial, in blocks of two variants.
func finishedTrial(model *v1alpha1.Trial, benchmark *v1alpha1.Benchmark, i, metrics int) (*v1alpha1.Trial, v1alpha1.TrialStatus) {
	trial := model.DeepCopy()
	trial.ObjectMeta = metav1.ObjectMeta{
		Namespace: benchmark.Namespace,
		Name:      fmt.Sprint(benchmark.Name, "-", i),
		Labels:    trial.Labels,
		OwnerReferences: []metav1.OwnerReference{
			*metav1.NewControllerRef(benchmark, v1alpha1.GroupVersion.WithKind("Benchmark")),
		},
	}
	trial.Spec.Benchmark = benchmark.Name
	trial.Spec.BenchmarkUID = benchmark.UID
	trial.Spec.Variant = fmt.Sprint("side=", i%2)
	trial.Spec.Baseline = "side=0"
	trial.Spec.Block = int32(i / 2)
	status := trial.Status
	status.Hold.ID = fmt.Sprint("hold-", i/2)
	status.Metrics = nil
	random := rand.New(rand.NewPCG(1, uint64(i)))
	for m := range metrics {
		status.Metrics = append(status.Metrics, v1alpha1.Metric{
			Name: fmt.Sprint("metric_", m/8), Labels: map[string]string{"benchmark": fmt.Sprint("Encode/size=", m%8)},
			Value: 100 + random.NormFloat64(), Resolution: new(0.001), Unit: "s", Better: v1alpha1.Lower,
		})
	}
	return trial, status
}
