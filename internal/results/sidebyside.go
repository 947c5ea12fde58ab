package results

import (
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
)

// HaveOneVariantEach reports whether all runs of each document are of the same variant, as those in a tool's log are.
func HaveOneVariantEach(documents []*Document) bool {
	return lo.EveryBy(documents, func(d *Document) bool { return len(d.variantNames()) == 1 })
}

func (d *Document) variantNames() []string {
	name := func(r *RunRecord) string { return r.Scenario + "\n" + r.Variant }
	return Distinct(slices.Concat(byScenario(d.Runs)...), name)
}

// SideBySide compares documents of one variant each with the first of them. names gives each variant its name.
func SideBySide(documents []*Document, names []string) (*Document, error) {
	scenarios := Distinct(documents, func(d *Document) string { return d.Scenarios[0].Name })
	if len(scenarios) > 1 {
		return nil, fmt.Errorf("the files are of different scenarios, which are never compared: %s",
			humanize.FirstFew(scenarios))
	}
	var runs []RunRecord
	for i, d := range documents {
		for _, r := range d.Runs {
			r.Variant = names[i]
			r.Baseline = names[0]
			r.Scenario = ""
			r.Index = int32(i)
			// Blocks of the same number in two files have nothing to do with each other.
			r.Block = NoBlock
			r.file = i
			runs = append(runs, r)
		}
	}
	joined := New(documents[len(documents)-1].Name, runs, mergeMetrics(documents))
	for i, name := range names {
		hasResult := func(c *Comparison) bool { return c.Variant == name && c.HasResult() }
		if i > 0 && !slices.ContainsFunc(joined.Comparisons(), hasResult) {
			return nil, fmt.Errorf("%s and %s have no result in common: one starts with %s, the other with %s",
				names[0], name, documents[0].Scenarios[0].DescribeMetric(), documents[i].Scenarios[0].DescribeMetric())
		}
	}
	return joined, nil
}

// CheckSharesVariants refuses two documents whose variants would all be compared with one of several earlier ones.
func (d *Document) CheckSharesVariants(earlier *Document) error {
	if names := earlier.variantNames(); len(names) == 1 || lo.Some(d.variantNames(), names) {
		return nil
	}
	return errors.New("the files have no variant in common: give the same things the same names")
}
