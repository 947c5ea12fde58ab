package extender

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/quietbench/quietbench/internal/pool/cache"
	"github.com/quietbench/quietbench/internal/pool/placement"
)

// collector counts events as they happen, and reads the pool's state at each scrape.
type collector struct {
	inventory *cache.Cache
	calls     *prometheus.HistogramVec
	refusals  *prometheus.CounterVec
	releases  *prometheus.CounterVec
	waited    prometheus.Histogram
}

var (
	nodesDesc = prometheus.NewDesc("quietbench_nodes",
		"Pool nodes by utilization class, under the default thresholds.", []string{"pool", "class"}, nil)
	holdsDesc = prometheus.NewDesc("quietbench_holds",
		"Held nodes by state: Active, Releasing or RestoreFailed.", []string{"pool", "state"}, nil)
	waitingDesc = prometheus.NewDesc("quietbench_waiting_pods", "Benchmark pods that are not bound.", nil, nil)
	longestDesc = prometheus.NewDesc("quietbench_longest_wait_seconds", "Age of the oldest benchmark pod that is not bound.", nil, nil)
)

func newCollector(inv *cache.Cache) *collector {
	return &collector{
		inventory: inv,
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
	c.calls.WithLabelValues(verb).Observe(time.Since(started).Seconds())
}

func (c *collector) countRefusals(all refusals) {
	for _, refused := range all {
		c.refusals.WithLabelValues(refused.Code).Add(float64(len(refused.Nodes)))
	}
}

func (c *collector) counted() []prometheus.Collector {
	return []prometheus.Collector{c.calls, c.refusals, c.releases, c.waited}
}

func (c *collector) Describe(out chan<- *prometheus.Desc) {
	for _, counted := range c.counted() {
		counted.Describe(out)
	}
	for _, desc := range []*prometheus.Desc{nodesDesc, holdsDesc, waitingDesc, longestDesc} {
		out <- desc
	}
}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	for _, counted := range c.counted() {
		counted.Collect(out)
	}
	if !c.inventory.Ready() {
		return
	}
	var census placement.Summary
	c.inventory.Read(func(pool *placement.Pool) { census = pool.Summarize(time.Now()) })
	for desc, counts := range map[*prometheus.Desc]map[placement.PoolState]int{nodesDesc: census.NodesByClass, holdsDesc: census.HoldsByState} {
		for bucket, count := range counts {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(count), bucket.Pool, bucket.State)
		}
	}
	out <- prometheus.MustNewConstMetric(waitingDesc, prometheus.GaugeValue, float64(census.WaitingPods))
	out <- prometheus.MustNewConstMetric(longestDesc, prometheus.GaugeValue, census.LongestWait.Seconds())
}
