// Package config has the settings that the extender and the planner share.
package config

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Pool is how the administrator bounds and measures the pools. Give the
// extender and the planner the same values. Every field is optional.
type Pool struct {
	// NodesPerPool and NodesPerNamespace bound the nodes held at once. 0 is no bound.
	NodesPerPool, NodesPerNamespace int
	// MaxHold is the longest that a group keeps its nodes. The default is 6 h.
	MaxHold time.Duration
	// StartDeadline is how long a group may hold nodes while its pod cannot start. The default is 2 min.
	StartDeadline time.Duration
	// AgentWait is how long a node that is new in a pool is refused while no tuning back end has reported on it.
	// The default is 0, for a cluster without any.
	AgentWait time.Duration

	// UsageInterval is the time between polls of measured usage. The default is 15 s.
	UsageInterval time.Duration
	// UsageMaxAge is how long a sample is used. The default is 3 min.
	UsageMaxAge time.Duration
	// PrometheusURL makes the usage source Prometheus available.
	PrometheusURL string
	// PrometheusTokenFile holds a bearer token, if Prometheus needs one.
	PrometheusTokenFile string
	// PrometheusCAFile holds the certificates by which to trust Prometheus, in place of the system's.
	PrometheusCAFile string
	// PrometheusQueries give, for each resource, a vector of fractions from 0 to 1 with the label node or instance.
	PrometheusQueries map[corev1.ResourceName]string
}
