package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/pkg/config"
)

// addPoolFlags adds the settings that the extender, the planner, explain and capacity must agree on.
func addPoolFlags(cmd *cobra.Command) *config.Pool {
	pool := &config.Pool{PrometheusQueries: map[corev1.ResourceName]string{}}
	flags := cmd.Flags()
	flags.IntVar(&pool.NodesPerPool, "max-nodes-per-pool", 0, "most nodes held at once in a pool (default: no limit)")
	flags.IntVar(&pool.NodesPerNamespace, "max-nodes-per-namespace", 0,
		"most nodes held at once by a namespace (default: no limit)")
	flags.DurationVar(&pool.MaxHold, "max-hold", 0, "longest that a group keeps its nodes (default 6h)")
	flags.DurationVar(&pool.StartDeadline, "start-deadline", 0,
		"how long a group may hold nodes while its pod cannot start (default 2m)")
	flags.DurationVar(&pool.AgentWait, "agent-wait", 0,
		"how long a node that is new in a pool is refused while its agent has not reported (default: no wait)")
	flags.DurationVar(&pool.UsageInterval, "usage-interval", 0,
		"time between polls of the metrics API and Prometheus (default 15s)")
	flags.DurationVar(&pool.UsageMaxAge, "usage-max-age", 0, "age at which measured usage becomes Unknown (default 3m)")
	flags.StringVar(&pool.PrometheusURL, "prometheus-url", "", "URL of the Prometheus that reports usage")
	flags.StringVar(&pool.PrometheusTokenFile, "prometheus-token-file", "", "file with a bearer token for Prometheus")
	flags.StringVar(&pool.PrometheusCAFile, "prometheus-ca-file", "",
		"file with the CA that signed Prometheus's certificate")
	usage := "`RESOURCE=QUERY` that gives each node's usage from 0 to 1; can be repeated"
	flags.Func("prometheus-query", usage, func(value string) error {
		resource, query, ok := strings.Cut(value, "=")
		if !ok {
			return errors.New("use RESOURCE=QUERY, as in cpu=instance:node_cpu_utilisation:rate5m")
		}
		pool.PrometheusQueries[corev1.ResourceName(resource)] = query
		return nil
	})
	return pool
}
