// Package holds has the rules for the life of a hold, which gives nodes to one
// group of pods: how a reservation is written to a BenchNode, when a pod may be
// bound, when the node is tainted, when the hold ends, and which waiting group
// gets the node next.
//
// It is pure: the extender passes in the pool and the time, and does the writing.
package holds
