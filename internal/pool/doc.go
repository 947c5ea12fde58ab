// Package pool holds where a benchmark runs: which nodes match (selector), which of
// them a pod may use and which is best (placement), the settings that it asks for
// (profiles), how its pods are marked (marking), when a hold ends (holds), what a
// BenchNode's status means (benchnode), and the cached view of the cluster (cache).
//
// Its packages are pure, but for cache. It may import pkg/api, pkg/config, node and kube.
package pool
