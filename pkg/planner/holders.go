package planner

import (
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// hasOwnObstacle reports whether a trial would not start even on a free node.
func hasOwnObstacle(trial *v1alpha1.Trial) bool {
	return !isFinished(trial) && (trial.Status.BlockedSince != nil || startsSlowly(trial))
}

// addHolders adds to what a Benchmark waits for.
func addHolders(benchmark *v1alpha1.Benchmark, holders []string) {
	if len(holders) > 0 {
		message := fmt.Sprintf("its nodes are held by %s. %s", humanize.FirstFew(holders), benchmark.Status.Message)
		benchmark.Status.Message = outcome.Shorten(message)
	}
}

// otherHolders names who has the groups: a Benchmark other than this one, or else the group itself.
func (p *planner) otherHolders(benchmark *v1alpha1.Benchmark, groups []placement.GroupKey) []string {
	var names []string
	for _, group := range groups {
		holder := client.ObjectKey{Namespace: group.Namespace, Name: group.Name}
		// A planned group has the name of its first Trial.
		if trial := p.trials.Get(holder); trial != nil {
			holder.Name = trial.Spec.Benchmark
		}
		if holder != client.ObjectKeyFromObject(benchmark) {
			names = append(names, holder.String())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
