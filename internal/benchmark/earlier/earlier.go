// Package earlier carries the runs of one search over to the next: out of saved results,
// into a Benchmark, and on to the optimizer. They only guide it, and never reach a comparison. It is pure.
package earlier

import (
	"errors"
	"fmt"
	"maps"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/quietbench/quietbench/internal/node/searchspace"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/optimizer"
)

// maxRuns is the schema's bound on startFrom.runs.
const maxRuns = 200

// Check returns an error if the earlier search, which may be nil, cannot guide one of these knobs
// and this objective. What the objective leaves empty is not checked.
func Check(
	search *v1alpha1.EarlierSearch, knobs []searchspace.Knob, objective v1alpha1.MetricSelector,
) (warnings []string, err error) {
	if search == nil {
		return nil, nil
	}
	if len(search.Runs) == 0 || len(search.Runs) > maxRuns {
		return nil, fmt.Errorf("it takes 1 to %d runs, not %d", maxRuns, len(search.Runs))
	}
	if search.Better != v1alpha1.Higher && search.Better != v1alpha1.Lower {
		return nil, fmt.Errorf("better must be higher or lower, not %q", search.Better)
	}
	theirs := sets.New[string]()
	for _, run := range search.Runs {
		theirs.Insert(lo.Keys(run.Knobs)...)
	}
	ours := sets.New(lo.Map(knobs, func(k searchspace.Knob, _ int) string { return k.Name })...)
	gone := sets.List(theirs.Difference(ours))
	if len(gone) == theirs.Len() {
		return nil, fmt.Errorf("the earlier search has no knob in common with this one: it has %s", describe(gone))
	}
	if err := CheckDirection(search, objective.Better); err != nil {
		return nil, err
	}
	if warnings, err = checkFit(search.Runs, knobs); err != nil {
		return nil, err
	}
	if len(gone) > 0 {
		warnings = append(warnings, "the earlier search also had knobs that this one lacks: "+describe(gone))
	}
	if measuredAnother(search, objective) {
		warnings = append(warnings, fmt.Sprintf("the earlier search optimized another metric, %s: "+
			"it guides this one only as far as their runs agree", humanize.Printable(search.Metric)))
	}
	return warnings, nil
}

// checkFit warns of the runs that the optimizer will leave out, and returns an error if it can use none.
func checkFit(runs []v1alpha1.EarlierRun, knobs []searchspace.Knob) (warnings []string, err error) {
	fitting := lo.Filter(runs, func(run v1alpha1.EarlierRun, _ int) bool {
		_, fits := searchspace.NearestLevels(knobs, run.Knobs)
		return fits
	})
	succeeded := lo.CountBy(fitting, func(run v1alpha1.EarlierRun) bool { return run.Value != nil })
	if succeeded == 0 {
		return nil, errors.New("no earlier run succeeded with values that are within this search's ranges and lists")
	}
	if len(fitting) < len(runs) {
		warnings = append(warnings, fmt.Sprintf("%d of the %d earlier runs are left out: "+
			"they had values outside this search's ranges or lists", len(runs)-len(fitting), len(runs)))
	}
	if succeeded > optimizer.MaxEarlierRuns {
		warnings = append(warnings, fmt.Sprintf("of the %d earlier runs that succeeded, the first and the last %d are used",
			succeeded, optimizer.MaxEarlierRuns/2))
	}
	return warnings, nil
}

func describe(names []string) string { return humanize.Printable(humanize.FirstFew(names)) }

func measuredAnother(search *v1alpha1.EarlierSearch, objective v1alpha1.MetricSelector) bool {
	theirs, err := results.ParseSelector(search.Metric)
	if search.Metric == "" || objective.Name == "" {
		return false
	}
	sameLabels := maps.Equal(lo.PickByKeys(theirs.Labels, lo.Keys(objective.Labels)), objective.Labels)
	return err != nil || theirs.Name != objective.Name || !sameLabels
}

// CheckDirection returns an error if the earlier search went the other way. It may be nil, and better may be empty.
func CheckDirection(search *v1alpha1.EarlierSearch, better v1alpha1.Direction) error {
	if search == nil || better == "" || search.Better == better {
		return nil
	}
	return fmt.Errorf("the earlier search looked for %s values, and this one looks for %s ones", search.Better, better)
}

// Runs returns the earlier runs for the optimizer. There are none if the search is nil, or went the other way.
func Runs(search *v1alpha1.EarlierSearch, better v1alpha1.Direction) []optimizer.Run {
	if search == nil || CheckDirection(search, better) != nil {
		return nil
	}
	return lo.Map(search.Runs, func(run v1alpha1.EarlierRun, _ int) optimizer.Run {
		return optimizer.Run{Settings: run.Knobs, Value: lo.FromPtr(run.Value), Failed: run.Value == nil, Node: run.Node}
	})
}
