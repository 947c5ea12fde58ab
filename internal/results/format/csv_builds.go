package format

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/variant"
)

// readBuildsAsVariants lets a column "build" stand for "variant" in a file that has only the former.
func (s *sheet) readBuildsAsVariants() {
	s.namesBuilds = lo.Every(s.header, []string{"build", "value"}) && !slices.Contains(s.header, "variant")
	if s.namesBuilds {
		s.header[slices.Index(s.header, "build")] = "variant"
	}
}

// variantOfBuild is the name that a Benchmark would give it.
func variantOfBuild(build string) string {
	if len(variant.Parse("build="+build)) > 1 {
		build = strconv.Quote(build)
	}
	return "build=" + build
}

// runsToWrite moves each build's first run to the front, in the plan's order. Runs are shuffled, and a reader of
// the file takes the builds in the order in which they first appear. Those of a history already appear in theirs.
func runsToWrite(doc *results.Document) []results.RunRecord {
	if doc.History != nil {
		return doc.Runs
	}
	runs := lo.ToSlicePtr(doc.Runs)
	ofBuilds := lo.Filter(runs, func(r *results.RunRecord, _ int) bool {
		return r.Build != "" && r.Compared() && r.Outcome != ""
	})
	firsts := lo.UniqBy(ofBuilds, func(r *results.RunRecord) string { return r.Variant })
	slices.SortStableFunc(firsts, func(a, b *results.RunRecord) int { return cmp.Compare(a.Index, b.Index) })
	return lo.FromSlicePtr(slices.Concat(firsts, lo.Without(runs, firsts...)))
}
