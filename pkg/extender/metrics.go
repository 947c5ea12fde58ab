package extender

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/utils/clock"

	"github.com/quietbench/quietbench/internal/pool/cache"
	"github.com/quietbench/quietbench/internal/pool/placement"
)

// collector counts events as they happen, and reads the pool's state at each scrape.
type collector struct {
	cache    *cache.Store
	clock    clock.PassiveClock
	calls    *prometheus.HistogramVec
	refusals *prometheus.CounterVec
	releases *prometheus.CounterVec
	waited   prometheus.Histogram
}

var (
	nodesDesc = prometheus.NewDesc("quietbench_nodes",
		"Pool nodes by utilization class, under the default thresholds.", []string{"pool", "class"}, nil)
	holdsDesc = prometheus.NewDesc("quietbench_holds",
		"Held nodes by state: Active, Releasing or RestoreFailed.", []string{"pool", "state"}, nil)
	waitingDesc = prometheus.NewDesc("quietbench_waiting_pods", "Benchmark pods that are not bound.", nil, nil)
	longestDesc = prometheus.NewDesc("quietbench_longest_wait_seconds",
		"Age of the oldest benchmark pod that is not bound.", nil, nil)
)

func newCollector(store *cache.Store, clock clock.PassiveClock) *collector {
	return &collector{
		cache: store,
		clock: clock,
		calls: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "quietbench_extender_call_duration_seconds", Help: "Time to answer the scheduler, by verb.",
			Buckets: prometheus.ExponentialBuckets(0.0005, 2.5, 13),
		}, []string{"verb"}),
		refusals: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "quietbench_extender_refusals_total", Help: "Nodes refused by the filter, by reason.",
		}, []string{"reason"}),
		releases: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "quietbench_holds_ended_total", Help: "Holds that ended, by reason.",
		}, []string{"reason"}),
		waited: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "quietbench_wait_duration_seconds", Help: "Time from a pod's creation until its group got its nodes.",
			Buckets: prometheus.ExponentialBuckets(1, 3, 10),
		}),
	}
}

func (c *collector) timeCall(verb string, started time.Time) {
	c.calls.WithLabelValues(verb).Observe(c.clock.Since(started).Seconds())
}

func (c *collector) countRefusals(all refusals) {
	for _, refused := range all {
		c.refusals.WithLabelValues(refused.Code).Add(float64(len(refused.Nodes)))
	}
}

func (c *collector) eventMetrics() []prometheus.Collector {
	return []prometheus.Collector{c.calls, c.refusals, c.releases, c.waited}
}

func (c *collector) Describe(out chan<- *prometheus.Desc) {
	for _, metric := range c.eventMetrics() {
		metric.Describe(out)
	}
	for _, desc := range []*prometheus.Desc{nodesDesc, holdsDesc, waitingDesc, longestDesc} {
		out <- desc
	}
}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	for _, metric := range c.eventMetrics() {
		metric.Collect(out)
	}
	if !c.cache.Ready() {
		return
	}
	var summary placement.Summary
	c.cache.Read(func(pool *placement.Pool) { summary = pool.Summarize(c.clock.Now()) })
	collectCounts(out, nodesDesc, summary.NodesByClass)
	collectCounts(out, holdsDesc, summary.HoldsByState)
	out <- prometheus.MustNewConstMetric(waitingDesc, prometheus.GaugeValue, float64(summary.WaitingPods))
	out <- prometheus.MustNewConstMetric(longestDesc, prometheus.GaugeValue, summary.LongestWait.Seconds())
}

func collectCounts(out chan<- prometheus.Metric, desc *prometheus.Desc, counts map[placement.PoolState]int) {
	for key, count := range counts {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(count), key.Pool, key.State)
	}
}
