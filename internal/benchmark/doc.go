// Package benchmark holds what runs: a Benchmark's variants (matrix), the objects
// that they become (template, workload), the checked whole (plan), which Trials to
// make next (nexttrial), and how a run has ended (outcome).
//
// Its packages are pure, but for planinput, which reads a plan's inputs from a cluster.
// It may import pkg/api, pool, node, logs/parse and results.
package benchmark
