package results

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
)

// maxUnfolded is the number of rows up to which all are shown.
const maxUnfolded = 8

// Row is one result of one variant: a contender, or the only variant of its scenario.
type Row struct {
	Scenario *Scenario
	Variant  *Variant
	// Limits says what the gate asks of the row, as in "3.0%, max 5 ms". It is empty if it asks nothing.
	Limits string

	check *check
}

// Gate returns the gate's answer for the row, and false if it has none.
func (r Row) Gate() (GateStatus, bool) {
	if r.check == nil {
		return GatePassed, false
	}
	return r.check.status, true
}

// Rows lists every result of every variant, worst first.
func (d *Document) Rows() []Row {
	var rows []Row
	isFleet := d.IsFleet()
	for _, s := range d.Results() {
		for i := range s.Variants {
			v := &s.Variants[i]
			if v.Comparison == nil && s.HasComparisons() {
				continue
			}
			row := Row{Scenario: s, Variant: v, check: d.check(s, v, isFleet)}
			if row.check != nil {
				row.Limits = d.describeLimits(s)
			}
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(b.severity(), a.severity()), cmp.Compare(b.loss(), a.loss()))
	})
	return rows
}

// FoldedRows splits Rows into those worth a look, and those that show no change and fail no gate.
func (d *Document) FoldedRows() (shown, unchanged []Row) {
	rows := d.Rows()
	if len(rows) <= maxUnfolded {
		return rows, nil
	}
	return lo.FilterReject(rows, func(r Row, _ int) bool { return !r.unchanged() })
}

func (r Row) unchanged() bool {
	c := r.Variant.Comparison
	status, _ := r.Gate()
	return c != nil && c.Verdict == Unclear && c.Low != nil && status == GatePassed
}

func (r Row) severity() int {
	c := r.Variant.Comparison
	status, _ := r.Gate()
	switch {
	case status == GateWorse:
		return 4
	case status == GateBroken, c != nil && !c.HasResult() && !c.isNew:
		return 3
	case c != nil && c.Verdict == Worse:
		return 2
	case status == GateUnclear:
		return 1
	}
	return 0
}

// loss is lowest for a row without a change, so that such a row comes last.
func (r Row) loss() float64 {
	c := r.Variant.Comparison
	if c == nil || !c.HasResult() {
		return math.Inf(-1)
	}
	return c.loss(c.estimate())
}

func (d *Document) describeLimits(s *Scenario) string {
	var parts []string
	if loss := d.lossLimit(s); loss != nil && s.HasComparisons() {
		parts = append(parts, humanize.Percent(*loss))
	}
	return strings.Join(append(parts, describeBounds(s.limits.bounds, s.Unit)...), ", ")
}
