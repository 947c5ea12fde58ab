package planner

import (
	"cmp"
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// collector counts outcomes as they are recorded, and reads the Trials at each scrape.
type collector struct {
	trials          trialIndex
	benchmarks      client.Reader
	elected         <-chan struct{}
	outcomes        *prometheus.CounterVec
	archiveFailures prometheus.Counter
}

var trialsDesc = prometheus.NewDesc("quietbench_trials", "Trials that are not superseded, by phase.",
	[]string{"namespace", "benchmark", "phase"}, nil)

func newCollector(trials trialIndex, benchmarks client.Reader, elected <-chan struct{}) *collector {
	return &collector{
		trials:     trials,
		benchmarks: benchmarks,
		elected:    elected,
		outcomes: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "quietbench_trials_finished_total", Help: "Trials recorded, by outcome and reason.",
		}, []string{"outcome", "reason"}),
		archiveFailures: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "quietbench_archive_failures_total", Help: "Failed attempts to archive a log.",
		}),
	}
}

func (c *collector) recorded(trial *v1alpha1.Trial) {
	c.outcomes.WithLabelValues(string(trial.Status.Outcome), trial.Status.Reason).Inc()
}

func (c *collector) Describe(out chan<- *prometheus.Desc) {
	c.outcomes.Describe(out)
	c.archiveFailures.Describe(out)
	out <- trialsDesc
	format.DescribeSeries(out)
}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	c.outcomes.Collect(out)
	c.archiveFailures.Collect(out)
	select {
	case <-c.elected:
	default:
		// Only the leader reports results, so that sums count each once.
		return
	}
	byBenchmark := map[types.NamespacedName][]v1alpha1.Trial{}
	for _, object := range c.trials.List() {
		if trial := object.(*v1alpha1.Trial); !isSuperseded(trial) && len(trial.OwnerReferences) > 0 {
			key := types.NamespacedName{Namespace: trial.Namespace, Name: trial.Spec.Benchmark}
			byBenchmark[key] = append(byBenchmark[key], *trial)
		}
	}
	for key, trials := range byBenchmark {
		phases := map[v1alpha1.TrialPhase]float64{}
		for _, trial := range trials {
			phases[cmp.Or(trial.Status.Phase, v1alpha1.TrialWaiting)]++
		}
		for phase, count := range phases {
			out <- prometheus.MustNewConstMetric(trialsDesc, prometheus.GaugeValue, count,
				key.Namespace, key.Name, string(phase))
		}
		var benchmark v1alpha1.Benchmark
		if err := c.benchmarks.Get(context.Background(), key, &benchmark); err != nil {
			// The Benchmark has just been deleted, and its Trials will follow.
			continue
		}
		doc := results.FromTrials(key.Name, trials, results.MetricsOf(&benchmark.Spec)...)
		format.CollectSeries(out, key.Namespace, doc)
	}
}
