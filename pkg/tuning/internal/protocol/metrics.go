package protocol

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

var (
	applyFailures = prometheus.NewCounter(prometheus.CounterOpts{
		Name: "quietbench_agent_apply_failures_total",
		Help: "Runs whose settings could not be applied.",
	})
	restoreFailures = prometheus.NewCounter(prometheus.CounterOpts{
		Name: "quietbench_agent_restore_failures_total",
		Help: "Attempts to restore the node that failed. One is made each second until it succeeds.",
	})
	finishedRuns = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "quietbench_agent_runs_total",
		Help: "Runs that have ended, by result: Clean, Disturbed, Failed or Interrupted.",
	}, []string{"result"})
	idleForeignCPU = prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "quietbench_agent_idle_cpu_ratio",
		Help: "Share of the node's CPUs in use when it was last measured with no benchmark on it.",
	})
	conditions = prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Name: "quietbench_agent_condition",
		Help: "The BenchNode's conditions, Quiet and Restored: 1 for true and 0 for false.",
	}, []string{"condition"})
)

// RegisterMetrics is not an init function, because the other servers share the binary and the registry.
var RegisterMetrics = sync.OnceFunc(func() {
	metrics.Registry.MustRegister(applyFailures, restoreFailures, finishedRuns, idleForeignCPU, conditions)
})
