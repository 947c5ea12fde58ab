package results

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// defaultMargin is how much worse than its like nodes a node may be, unless failIfWorse says otherwise.
const defaultMargin = 0.1

// NodeVerdict is the answer for a node, in one test or in all.
type NodeVerdict string

// The verdicts on a node.
const (
	NodePass NodeVerdict = "PASS"
	// NodeUnclear means that the runs or the like nodes are too few, or that the runs vary too much.
	NodeUnclear NodeVerdict = "UNCLEAR"
	// NodeError means that the runs failed, or gave no value that can be checked.
	NodeError NodeVerdict = "ERROR"
	// NodeFail means that the node breaks an absolute limit, or is worse than its like nodes beyond the margin.
	NodeFail NodeVerdict = "FAIL"
)

func (v NodeVerdict) status() GateStatus {
	switch v {
	case NodeFail:
		return GateWorse
	case NodeError:
		return GateBroken
	case NodeUnclear:
		return GateUnclear
	}
	return GatePassed
}

// Fleet is the table of nodes by tests.
type Fleet struct {
	Tests []FleetTest `json:"tests"`
	// Nodes are worst first.
	Nodes []FleetNode `json:"nodes"`
}

// FleetTest is one result of one variant of a Benchmark.
type FleetTest struct {
	// Name has as much of the rest as tells the tests apart.
	Name      string             `json:"name"`
	Benchmark string             `json:"benchmark"`
	Variant   string             `json:"variant"`
	Metric    string             `json:"metric"`
	Labels    map[string]string  `json:"labels,omitempty"`
	Unit      string             `json:"unit"`
	Better    v1alpha1.Direction `json:"better"`
	// Margin is how much worse than its like nodes a node may be: 0.1 for 10 %.
	Margin float64 `json:"margin"`

	// hasOwnMargin is false if Margin is the default.
	hasOwnMargin bool
	bounds       []bound
	// isBaseline is set if other variants are compared with this one. What is wrong with it must not block a fix.
	isBaseline bool
}

// FleetNode is a row of the table.
type FleetNode struct {
	Name string `json:"name"`
	// Hardware is equal for like nodes. It is empty if the runs do not record any.
	Hardware string `json:"hardware,omitempty"`
	// Verdict is the worst of those of its results.
	Verdict NodeVerdict `json:"verdict"`
	// Results has one for each test, in their order. It is nil where a Benchmark does not select the node.
	Results []*NodeResult `json:"results"`
}

// NodeResult is how one node did in one test.
type NodeResult struct {
	Test    string      `json:"test"`
	Verdict NodeVerdict `json:"verdict"`
	// Reason explains any verdict but a pass, and says what a pass does not cover.
	Reason string `json:"reason,omitempty"`
	// Runs counts those that gave a value. The others are counted by their cause.
	Runs      int `json:"runs"`
	Failed    int `json:"failed,omitempty"`
	Disturbed int `json:"disturbed,omitempty"`
	Missing   int `json:"missing,omitempty"`
	// Median is nil without runs.
	Median *float64 `json:"median"`
	// Ratio is the node's value divided by the median of its like nodes. It is nil if those are
	// too few. Low and High are also nil if the runs are too few.
	Ratio *float64 `json:"ratio"`
	Low   *float64 `json:"low"`
	High  *float64 `json:"high"`
}

// IsFleet reports whether the runs are there to judge their nodes: those of an everyNode
// Benchmark, or those of a user's CSV file that names several nodes and no variants.
func (d *Document) IsFleet() bool {
	isPinned := func(r RunRecord) bool { return r.Node != "" && !r.Superseded }
	if len(d.Benchmarks) > 0 || slices.ContainsFunc(d.Runs, isPinned) {
		return true
	}
	// A file that names a variant may be a comparison whose other side is missing.
	isUsersRow := func(r RunRecord) bool {
		return r.Benchmark == "" && r.Hold.ID == "" && r.Variant == "" && r.NodeNames() != ""
	}
	if !lo.EveryBy(d.Runs, isUsersRow) {
		return false
	}
	return len(Distinct(lo.ToSlicePtr(d.Runs), (*RunRecord).NodeNames)) > 1
}

// Fleet judges each node in each test. It is nil unless the document IsFleet.
func (d *Document) Fleet() *Fleet {
	if !d.IsFleet() {
		return nil
	}
	hardware := HardwareOf(d.Runs)
	var columns []*fleetColumn
	for _, part := range d.Parts() {
		columns = append(columns, part.fleetColumns(hardware, len(d.Benchmarks) > 0)...)
	}
	comparisons := lo.SumBy(columns, (*fleetColumn).countComparisons)

	fleet := &Fleet{Nodes: []FleetNode{}}
	rows := map[string][]*NodeResult{}
	for i, column := range columns {
		fleet.Tests = append(fleet.Tests, column.test)
		for _, sample := range column.samples {
			if rows[sample.node] == nil {
				rows[sample.node] = make([]*NodeResult, len(columns))
			}
			rows[sample.node][i] = column.test.judge(sample, comparisons)
		}
	}
	for name, row := range rows {
		worst := slices.MaxFunc(lo.Compact(row), func(a, b *NodeResult) int {
			return cmp.Compare(a.Verdict.status(), b.Verdict.status())
		})
		node := FleetNode{Name: name, Hardware: hardware[name], Verdict: worst.Verdict, Results: row}
		fleet.Nodes = append(fleet.Nodes, node)
	}
	slices.SortFunc(fleet.Nodes, func(a, b FleetNode) int {
		return cmp.Or(cmp.Compare(b.Verdict.status(), a.Verdict.status()), cmp.Compare(a.Name, b.Name))
	})
	return fleet
}

// fleetColumns has one for each result of each variant. A Benchmark without runs gets one too, so that it shows.
func (d *Document) fleetColumns(hardware map[string]string, isJoined bool) []*fleetColumn {
	type variantKey struct{ scenario, variant string }
	compared := slices.Concat(byScenario(d.Runs)...)
	runs := lo.GroupBy(compared, func(r *RunRecord) variantKey { return variantKey{r.Scenario, r.Variant} })
	results := d.Results()
	if len(results) == 0 {
		results = []*Scenario{{Variants: []Variant{{}}}}
	}
	roster := rosterOf(d.Runs, hardware)
	var columns []*fleetColumn
	for _, s := range results {
		for _, v := range lo.ToSlicePtr(s.Variants) {
			test := d.newFleetTest(s, v)
			test.Name = d.testName(s, v, isJoined)
			samples := roster.samples(v, runs[variantKey{s.Name, v.Name}])
			columns = append(columns, newFleetColumn(test, samples, s.Resolution(v)))
		}
	}
	return columns
}

func (d *Document) newFleetTest(s *Scenario, v *Variant) FleetTest {
	test := FleetTest{
		Benchmark:  d.Name,
		Variant:    s.FullName(v),
		Metric:     s.Metric,
		Labels:     s.Labels,
		Unit:       s.Unit,
		Better:     s.Better,
		Margin:     defaultMargin,
		isBaseline: s.HasComparisons() && v.Comparison == nil,
	}
	// Where variants are compared, failIfWorse is about them.
	if limit := d.lossLimit(s); limit != nil && !s.HasComparisons() {
		test.Margin = *limit
		test.hasOwnMargin = true
	}
	if !test.isBaseline {
		test.bounds = s.limits.bounds
	}
	return test
}

func (d *Document) testName(s *Scenario, v *Variant, isJoined bool) string {
	var parts []string
	if isJoined {
		parts = append(parts, d.Name)
	}
	if len(s.Variants) > 1 {
		parts = append(parts, s.FullName(v))
	} else if len(d.Scenarios) > 1 {
		parts = append(parts, cmp.Or(s.Name, s.FullName(v)))
	}
	if len(d.MoreResults) > 0 || len(parts) == 0 {
		parts = append(parts, cmp.Or(s.ResultID(), d.Name))
	}
	return strings.Join(parts, " ")
}

// checks are the gate's. Doubt about a node counts only in a test that was given a limit.
func (f *Fleet) checks() []*check {
	checks := []*check{{status: GatePassed}}
	for _, node := range f.Nodes {
		for i, result := range node.Results {
			if result != nil && f.Tests[i].gatesOn(result.Verdict) {
				reason := node.Name + " in " + result.Test + ": " + result.Reason
				checks = append(checks, &check{status: result.Verdict.status(), reason: reason})
			}
		}
	}
	for i, test := range f.Tests {
		if len(f.nodesWithout(i)) == len(f.Nodes) {
			checks = append(checks, brokenCheck("%s has run on no node", test.Name))
		}
	}
	return checks
}

func (t *FleetTest) gatesOn(verdict NodeVerdict) bool {
	switch {
	case t.isBaseline:
		return false
	case verdict == NodeUnclear:
		return t.hasOwnMargin || len(t.bounds) > 0
	}
	return verdict != NodePass
}

// nodesWithout names those that have no result in the test of that position.
func (f *Fleet) nodesWithout(test int) []string {
	return lo.FilterMap(f.Nodes, func(n FleetNode, _ int) (string, bool) { return n.Name, n.Results[test] == nil })
}
