package history

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
)

// checkOrder refuses runs whose scenarios disagree on the order of the builds, as when the first lacks a build.
func checkOrder(runs []results.RunRecord, positions map[string]int) error {
	for _, ofScenario := range lo.PartitionBy(runs, func(r results.RunRecord) string { return r.Scenario }) {
		builds := lo.Uniq(lo.Map(ofScenario, func(r results.RunRecord, _ int) string { return r.Variant }))
		for i, build := range builds[1:] {
			if positions[build] < positions[builds[i]] {
				return fmt.Errorf("the order of the builds is not clear: %[1]s first appears before %[2]s, "+
					"but after it at %[3]s: sort the runs by build, oldest first", build, builds[i], ofScenario[0].Scenario)
			}
		}
	}
	return nil
}

var digits = regexp.MustCompile(`\d+`)

// describeDisorder is empty unless two neighbours differ only in their numbers, and those fall.
func describeDisorder(builds []string) string {
	for i, build := range builds[1:] {
		previous := builds[i]
		isAlike := slices.Equal(digits.Split(previous, -1), digits.Split(build, -1))
		order := slices.CompareFunc(digits.FindAllString(previous, -1), digits.FindAllString(build, -1), compareNumbers)
		if isAlike && order > 0 {
			return fmt.Sprintf("check the order of the builds: %s is taken to be older than %s", previous, build)
		}
	}
	return ""
}

// compareNumbers takes digits, however many.
func compareNumbers(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}
