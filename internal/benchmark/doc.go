// Package benchmark holds what runs: a Benchmark's variants (matrix), the objects
// that they become (template, workload), the checked whole (plan), which Trials to
// make next (nexttrial), how a run has ended (outcome), and what a search takes over from another (earlier).
//
// Its packages are pure, but for planinput, which reads a plan's inputs from a cluster.
// It may import pkg/api, pkg/tuning/optimizer, pool, node, logs/parse and results.
package benchmark
