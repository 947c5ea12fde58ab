package planner

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/planner/internal/trialcache"
)

// collector counts outcomes as they are recorded, and analyses a Benchmark's Trials at the first scrape after a change.
type collector struct {
	trials          *trialcache.Cache
	benchmarks      client.Reader
	elected         <-chan struct{}
	outcomes        *prometheus.CounterVec
	archiveFailures prometheus.Counter

	mu       sync.Mutex
	analysed map[types.UID]analysis
}

// analysis is a Benchmark's series, and a hash of the versions that they were computed from.
type analysis struct {
	versions uint64
	series   []prometheus.Metric
}

var trialsDesc = prometheus.NewDesc("quietbench_trials", "Trials that are not superseded, by phase.",
	[]string{"namespace", "benchmark", "phase"}, nil)

func newCollector(trials *trialcache.Cache, benchmarks client.Reader, elected <-chan struct{}) *collector {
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
	if !c.trials.HasSynced() {
		// Results from some of the Trials would be wrong.
		return
	}
	var benchmarks v1alpha1.BenchmarkList
	if err := c.benchmarks.List(context.Background(), &benchmarks, client.UnsafeDisableDeepCopy); err != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	analysed := map[types.UID]analysis{}
	for _, benchmark := range benchmarks.Items {
		owned := c.trials.OwnedBy(&benchmark)
		trials := slices.DeleteFunc(owned.WithoutMetrics(), isSuperseded)
		if len(trials) == 0 && benchmark.Status.History == nil {
			continue
		}
		collectPhases(out, &benchmark, trials)
		latest := c.analysed[benchmark.UID]
		if versions := resultVersions(&benchmark, trials); latest.versions != versions {
			latest = analysis{versions: versions, series: seriesOf(&benchmark, owned)}
		}
		analysed[benchmark.UID] = latest
		for _, series := range latest.series {
			out <- series
		}
	}
	c.analysed = analysed
}

func collectPhases(out chan<- prometheus.Metric, benchmark *v1alpha1.Benchmark, trials []*v1alpha1.Trial) {
	phases := lo.CountValuesBy(trials, func(trial *v1alpha1.Trial) v1alpha1.TrialPhase {
		return cmp.Or(trial.Status.Phase, v1alpha1.TrialWaiting)
	})
	for phase, count := range phases {
		out <- prometheus.MustNewConstMetric(trialsDesc, prometheus.GaugeValue, float64(count),
			benchmark.Namespace, benchmark.Name, string(phase))
	}
}

// resultVersions changes when a Trial comes, ends or goes, on an edit and at a step. The Trials' order does not matter.
func resultVersions(benchmark *v1alpha1.Benchmark, trials []*v1alpha1.Trial) uint64 {
	steps := fnv.New64a()
	for _, step := range lo.FromPtr(benchmark.Status.History).Steps {
		fmt.Fprint(steps, step.Build, step.Time)
	}
	versions := uint64(benchmark.Generation) + steps.Sum64()
	for _, trial := range trials {
		hash := fnv.New64a()
		fmt.Fprint(hash, trial.UID, trial.Status.Outcome)
		versions += hash.Sum64()
	}
	return versions
}

func seriesOf(benchmark *v1alpha1.Benchmark, owned trialcache.Trials) []prometheus.Metric {
	trials := slices.DeleteFunc(owned.WithMetrics(&benchmark.Spec), isSuperseded)
	doc := results.New(benchmark.Name, results.Records(trials), results.MetricsOf(&benchmark.Spec))
	doc.History = benchmark.Status.History
	series := make(chan prometheus.Metric)
	go func() {
		defer close(series)
		format.CollectSeries(series, benchmark.Namespace, doc)
	}()
	return lo.ChannelToSlice(series)
}
