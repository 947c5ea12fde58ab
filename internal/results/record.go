package results

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// NoBlock is the Block of a run from a CSV file that names none. Such a run is never paired.
const NoBlock = -1

// RunRecord is what is known of one run: a Trial without its Kubernetes metadata, or a row of a CSV file.
type RunRecord struct {
	Name string `json:"name"`
	// Superseded is set if the Benchmark has been edited since, so that the run no longer counts.
	Superseded bool `json:"superseded,omitempty"`
	// BlockName takes the place of Block where a CSV file's block is not a number.
	BlockName string `json:"blockName,omitempty"`
	// IgnoredCells has a CSV row's text in the columns that mean nothing to quietbench, by their names.
	IgnoredCells map[string]string `json:"ignoredCells,omitempty"`
	v1alpha1.TrialSpec
	v1alpha1.TrialStatus

	// BaselineUnknown is set if the run's source names no baseline. FillBaselines then chooses one.
	BaselineUnknown bool `json:"-"`
	// DirectionUnknown is set if the run's source does not show which way is better.
	DirectionUnknown bool `json:"-"`
	// file is the position of the run's file among those that Merge joined.
	file int
}

// Records returns the record of each Trial, oldest first.
func Records(trials []*v1alpha1.Trial) []RunRecord {
	ordered := slices.SortedFunc(slices.Values(trials), func(a, b *v1alpha1.Trial) int {
		return cmp.Or(
			a.CreationTimestamp.Compare(b.CreationTimestamp.Time),
			cmp.Compare(a.Spec.Block, b.Spec.Block),
			cmp.Compare(a.Spec.Sequence, b.Spec.Sequence),
			cmp.Compare(a.Name, b.Name),
		)
	})
	runs := make([]RunRecord, len(trials))
	for i, t := range ordered {
		_, superseded := t.Labels[v1alpha1.LabelSuperseded]
		runs[i] = RunRecord{Name: t.Name, Superseded: superseded, TrialSpec: t.Spec, TrialStatus: t.Status}
	}
	return runs
}

// OfOneBenchmark drops the Trials that other Benchmarks of the same name have
// left behind. Without a UID, it keeps those of the newest Benchmark.
func OfOneBenchmark(trials []v1alpha1.Trial, uid types.UID) []v1alpha1.Trial {
	if uid == "" && len(trials) > 0 {
		newest := slices.MaxFunc(trials, func(a, b v1alpha1.Trial) int {
			return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
		})
		uid = newest.Spec.BenchmarkUID
	}
	return slices.DeleteFunc(slices.Clone(trials), func(t v1alpha1.Trial) bool { return t.Spec.BenchmarkUID != uid })
}

// RunID tells runs apart. The name alone does not: a user's CSV file may number each variant's trials from 1.
type RunID struct {
	name, scenario, variant string
	pairKey
}

// ID returns what tells the run from the others of its file.
func (r *RunRecord) ID() RunID {
	return RunID{name: r.Name, scenario: r.Scenario, variant: r.Variant, pairKey: r.pairKey()}
}

// Compared reports whether the run was made to be compared, however it ended.
func (r *RunRecord) Compared() bool {
	return !r.Superseded && (r.Purpose == v1alpha1.PurposeMeasure || r.Purpose == v1alpha1.PurposeConfirm)
}

// inSearch reports whether the run tried a proposal of the tuner's current search.
func (r *RunRecord) inSearch() bool {
	return !r.Superseded && r.Purpose == v1alpha1.PurposeSearch
}

// NodeNames names the node that the run was pinned to, or else the nodes that it used.
func (r *RunRecord) NodeNames() string {
	if r.Node != "" {
		return r.Node
	}
	return strings.Join(Distinct(r.Nodes, func(n v1alpha1.NodeRecord) string { return n.Name }), " + ")
}

// Param returns a parameter's value as text, or "" if it is absent or no scalar.
func (r *RunRecord) Param(name string) string {
	var text v1alpha1.Text
	if err := json.Unmarshal(r.Params[name].Raw, &text); err != nil {
		return ""
	}
	return string(text)
}
