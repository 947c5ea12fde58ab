package results

import (
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// ReasonNodeLeftOut is the reason of a LeftOutRecord.
const ReasonNodeLeftOut = "NodeLeftOut"

const purposeLeftOut v1alpha1.Purpose = "LeftOut"

const leftOutMessage = "it matches the placement, and cannot run the workload or has not had its turn"

// WithLeftOut adds the nodes that an everyNode Benchmark has not measured. Each gets a record among
// the runs, and so is kept wherever they are: in saved results, in joined files and in any view.
func (d *Document) WithLeftOut(nodes []string) *Document {
	if len(nodes) == 0 {
		return d
	}
	runs := slices.Clone(d.Runs)
	for _, node := range nodes {
		runs = append(runs, LeftOutRecord(node))
	}
	return New(d.Name, runs, d.Metrics)
}

// LeftOutRecord stands for the runs that a node has not made.
func LeftOutRecord(node string) RunRecord {
	return RunRecord{
		TrialSpec: v1alpha1.TrialSpec{Node: node, Block: NoBlock, Purpose: purposeLeftOut},
		TrialStatus: v1alpha1.TrialStatus{
			Outcome: v1alpha1.OutcomeDisturbed,
			Reason:  ReasonNodeLeftOut,
			Message: leftOutMessage,
		},
	}
}

// HardwareOf describes each node that the runs record. Nodes with the same description are like nodes.
func HardwareOf(runs []RunRecord) map[string]string {
	hardware := map[string]string{}
	for i := range runs {
		for _, node := range runs[i].Nodes {
			// A run that failed, or had no agent, records less than the others.
			if text := describeHardware(node); len(text) > len(hardware[node.Name]) {
				hardware[node.Name] = text
			}
		}
	}
	return hardware
}

func describeHardware(node v1alpha1.NodeRecord) string {
	parts := []string{node.InstanceType, node.Machine.CPUModel, node.Architecture}
	if node.CPUs > 0 {
		parts = append(parts, humanize.Count(int(node.CPUs), "CPU"))
	}
	return strings.Join(lo.Compact(parts), ", ")
}

// ends names the nodes that a run counts for. Either of a pair may have been the client.
func (r *RunRecord) ends() []string {
	if r.Node != "" {
		return append([]string{r.Node}, r.Partners...)
	}
	return Distinct(r.Nodes, func(n v1alpha1.NodeRecord) string { return n.Name })
}

// nodeRun is one finished run, as one of its nodes sees it.
type nodeRun struct {
	Point
	hasValue, hasOtherImage bool
	partners                []string
}

// nodeSample is the runs of one node in one test.
type nodeSample struct {
	node, hardware string
	isLeftOut      bool
	runs           []nodeRun

	// These are set by blameEnds, for a test on several nodes.
	hasOnlyUnlikePartners, isSuspect, isCleared bool
	// sharesBlameWith names the partners of a suspect that has run only with suspects.
	sharesBlameWith []string
	// excused counts the runs that were taken out because a partner was at fault.
	excused int

	// comparison is with the like nodes. It is nil if they are too few.
	comparison *Comparison
}

func pointsOf(runs []nodeRun) []Point {
	return lo.FilterMap(runs, func(r nodeRun, _ int) (Point, bool) { return r.Point, r.hasValue })
}

// medianOf is nil if no run has a value.
func medianOf(runs []nodeRun) *float64 { return finite(stats.Median(Values(pointsOf(runs))).Median) }

// roster has an empty sample for each node of a Benchmark, in the order of their names.
type roster []nodeSample

func rosterOf(runs []RunRecord, hardware map[string]string) roster {
	isLeftOut := map[string]bool{}
	for _, r := range lo.ToSlicePtr(runs) {
		if r.Superseded {
			continue
		}
		// The newest record decides, so a node that is back in a later file is no longer left out.
		for _, node := range r.ends() {
			isLeftOut[node] = r.Purpose == purposeLeftOut
		}
	}
	return lo.Map(slices.Sorted(maps.Keys(isLeftOut)), func(node string, _ int) nodeSample {
		return nodeSample{node: node, hardware: hardware[node], isLeftOut: isLeftOut[node]}
	})
}

// samples deals a variant's runs to their nodes.
func (r roster) samples(v *Variant, runs []*RunRecord) []*nodeSample {
	samples := lo.ToSlicePtr(slices.Clone(r))
	byName := lo.KeyBy(samples, func(s *nodeSample) string { return s.node })
	points := lo.KeyBy(v.Points, func(p Point) *RunRecord { return p.Run })
	hasNewestImages := lo.Keyify(withNewestImages(runs))
	for _, record := range runs {
		point, hasValue := points[record]
		run := nodeRun{
			Point:         Point{Value: point.Value, Run: record},
			hasValue:      hasValue,
			hasOtherImage: !lo.HasKey(hasNewestImages, record),
		}
		lacksValue := record.Outcome == v1alpha1.OutcomeSucceeded && !hasValue && !run.hasOtherImage
		// If the variant misses no value, such a run measured another member of a suite.
		if record.Outcome == "" || lacksValue && v.Missing == 0 {
			continue
		}
		ends := record.ends()
		for _, node := range ends {
			run.partners = lo.Without(ends, node)
			byName[node].runs = append(byName[node].runs, run)
		}
	}
	return samples
}
