package history

import (
	"math"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Level is where one result stands at one build, as a multiple of the first build's.
type Level struct {
	// Level is the product of the steps so far. Chaining every build's change would add up their noise.
	Level float64
	// Creeps is true for the builds over which a creep has built up.
	Creeps bool
	// Step is nil unless the build is that of one.
	Step *v1alpha1.Step
	// Measured is the reference's level times the build's own Change. It is nil without one.
	Measured *float64
	Change   v1alpha1.Change
}

// Results names those that have a level: first those with steps, the most recent first.
func (t Timeline) Results() []string {
	var names []string
	for _, step := range slices.Backward(t.Steps) {
		if slices.ContainsFunc(t.Builds, func(build v1alpha1.BuildSummary) bool { return build.Name == step.Build }) {
			names = append(names, results.DescribeResult(step.Change))
		}
	}
	for _, build := range slices.Backward(t.Builds) {
		for _, change := range build.Changes {
			names = append(names, results.DescribeResult(change))
		}
	}
	return lo.Uniq(names)
}

// Levels has one for each build. result is one of Results.
func (t Timeline) Levels(result string) []Level {
	isOfResult := func(change v1alpha1.Change) bool { return results.DescribeResult(change) == result }
	ofResult := lo.Filter(t.Steps, func(step v1alpha1.Step, _ int) bool { return isOfResult(step.Change) })
	stepOf := lo.KeyBy(ofResult, func(step v1alpha1.Step) string { return step.Build })
	// A build that has left the status has position 0.
	positions := map[string]int{}
	levels := make([]Level, len(t.Builds))
	for i, build := range t.Builds {
		positions[build.Name] = i
		levels[i].Level = 1
		if i > 0 {
			levels[i].Level = levels[i-1].Level
		}
		if step, found := stepOf[build.Name]; found {
			applyStep(levels[positions[step.Previous]:i+1], step)
		}
	}
	for i, build := range t.Builds {
		change, found := lo.Find(build.Changes, isOfResult)
		if found && change.Ratio != nil {
			levels[i].Change = change
			levels[i].Measured = new(levels[positions[build.Reference]].Level * *change.Ratio)
		}
	}
	return levels
}

// applyStep takes the levels from the step's previous build to its own. It spreads a creep evenly over them.
func applyStep(levels []Level, step v1alpha1.Step) {
	last := len(levels) - 1
	levels[last].Step = &step
	if last == 0 || step.Ratio == nil {
		return
	}
	if !step.Creep {
		levels[last].Level *= *step.Ratio
		return
	}
	for i := 1; i <= last; i++ {
		levels[i].Level = levels[0].Level * math.Pow(*step.Ratio, float64(i)/float64(last))
		levels[i].Creeps = true
	}
}
