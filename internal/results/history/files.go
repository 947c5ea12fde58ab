package history

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/variant"
)

const buildAxis = "build"

// Join makes one document of files that are given oldest first. If they are all of the same variant, or each of one
// without a name of its own, each file is a build, and names has their names.
func Join(documents []*results.Document, names []string) (*results.Document, error) {
	withHistory := lo.CountBy(documents, func(d *results.Document) bool { return d.History != nil })
	if withHistory > 0 && withHistory < len(documents) {
		return nil, errors.New("the results of a Benchmark with spec.history cannot be joined with other files")
	}
	if withHistory > 0 || len(documents) == 1 {
		return results.Merge(documents), nil
	}
	builds := lo.Map(documents, func(d *results.Document, _ int) []string {
		return results.Distinct(runsByBuild(d.Runs), func(r results.RunRecord) string { return r.Variant })
	})
	hasOneEach := lo.EveryBy(builds, func(ofFile []string) bool { return len(ofFile) <= 1 })
	filesAreBuilds := hasOneEach && len(lo.Uniq(slices.Concat(builds...))) < len(documents)

	var apart []*results.Document
	for i, d := range documents {
		runs := slices.Clone(d.Runs)
		for j := range runs {
			run := &runs[j]
			if run.Hold.ID == "" {
				// Blocks of the same number in two files have nothing to do with each other.
				run.Hold.ID = fmt.Sprint("file ", i)
			}
			if filesAreBuilds {
				run.Scenario = scenarioOf(run)
				run.Build = names[i]
				run.Variant = names[i]
			}
		}
		apart = append(apart, results.New(d.Name, runs, d.Metrics))
	}
	return results.Merge(apart), nil
}

// CountBuilds counts the builds that a document's variants name.
func CountBuilds(doc *results.Document) int {
	return len(results.Distinct(lo.ToSlicePtr(doc.Runs), func(run *results.RunRecord) string {
		if _, found := buildPart(run); !found || !run.Compared() {
			return ""
		}
		return buildOf(run)
	}))
}

// runsByBuild returns the compared runs in the order of their builds, each with its build as its variant.
func runsByBuild(all []results.RunRecord) []results.RunRecord {
	runs := lo.Filter(all, func(r results.RunRecord, _ int) bool { return r.Compared() })
	// A plan lists its builds in order, and runs them shuffled.
	slices.SortStableFunc(runs, func(a, b results.RunRecord) int { return cmp.Compare(a.Index, b.Index) })
	for i := range runs {
		run := &runs[i]
		run.Scenario = scenarioOf(run)
		run.Variant = buildOf(run)
		run.BaselineUnknown = true
	}
	results.FillBaselines(runs)
	return runs
}

func buildPart(run *results.RunRecord) (variant.Part, bool) {
	return lo.Find(variant.Parse(run.Variant), func(part variant.Part) bool { return part.Axis == buildAxis })
}

// buildOf is the variant's name, unless that has a build in it.
func buildOf(run *results.RunRecord) string {
	part, found := buildPart(run)
	if !found {
		return run.Variant
	}
	unquoted, _ := strconv.Unquote(part.Value) // It is empty if the value has no quotes.
	return cmp.Or(run.Build, unquoted, part.Value)
}

// scenarioOf has all that differs between variants beside their builds, such as the profile.
func scenarioOf(run *results.RunRecord) string {
	if _, found := buildPart(run); !found {
		return run.Scenario
	}
	others := variant.Parse(run.Variant).WithoutAxis(buildAxis)
	return slices.Concat(variant.Parse(run.Scenario).Minus(others), others).String()
}
