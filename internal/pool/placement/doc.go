// Package placement decides on which nodes a benchmark pod may run, and which of them is best.
//
// It is pure. The extender, the planner and `quietbench explain` each pass a
// Pool, a Request and the time to NewEvaluator, so all three get the same answer.
// Nothing here changes a Pool.
//
// A new rule that refuses nodes goes in filter.go, with its Refusal in refusal.go:
// in checkSuitable if waiting would not help, and in checkFree if it would.
// A rule that prefers some nodes to others goes in score.go.
package placement
