package results

import (
	"maps"
	"slices"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Merge joins documents, oldest first. A run that is in several counts once.
func Merge(documents []*Document) *Document {
	newestDocument := map[mergeKey]int{}
	for i, d := range documents {
		for j := range d.Runs {
			newestDocument[d.Runs[j].mergeKey()] = i
		}
	}
	var runs []RunRecord
	var nextIndex int32
	for i, d := range documents {
		// Each plan counts its variants from 0. Those of a later plan must sort after the earlier ones.
		offset := nextIndex
		// A variant that was measured alone is no reason to make it the baseline of the others.
		alone := map[string]bool{}
		for _, s := range d.Scenarios {
			alone[s.Name] = len(documents) > 1 && len(s.Variants) == 1
		}
		for _, r := range d.Runs {
			inNewerDocument := r.Name != "" && newestDocument[r.mergeKey()] != i
			if inNewerDocument {
				continue
			}
			r.file = i
			r.BaselineUnknown = r.BaselineUnknown || alone[r.Scenario]
			r.Index += offset
			nextIndex = max(nextIndex, r.Index+1)
			runs = append(runs, r)
		}
	}
	FillBaselines(runs)
	last := documents[len(documents)-1]
	merged := New(last.Name, runs, mergeMetrics(documents))
	merged.History = mergeHistories(documents)
	return merged
}

// mergeMetrics returns the newest document's metrics, and the limits of older ones that no newer one replaces.
func mergeMetrics(documents []*Document) []v1alpha1.ComparedMetric {
	metrics := slices.Clone(documents[len(documents)-1].Metrics)
	for _, d := range slices.Backward(documents) {
		newer := metrics
		for _, older := range d.Metrics {
			isReplaced := slices.ContainsFunc(newer, func(m v1alpha1.ComparedMetric) bool {
				return hasLimits(m) && m.Name == older.Name && maps.Equal(m.Labels, older.Labels)
			})
			if hasLimits(older) && !isReplaced {
				metrics = append(metrics, older)
			}
		}
	}
	return metrics
}

// mergeKey is equal for two copies of one run. Without a hold, another day's
// run can have the same ID, so the value must match too.
type mergeKey struct {
	id    RunID
	value float64
}

func (r *RunRecord) mergeKey() mergeKey {
	key := mergeKey{id: r.ID()}
	if r.Hold.ID == "" && len(r.Metrics) > 0 {
		key.value = r.Metrics[0].Value
	}
	return key
}

// FillBaselines gives a baseline to each run that names none. That is the one
// which other runs of its scenario name, or else the scenario's variant that comes first among all runs.
func FillBaselines(runs []RunRecord) {
	firstRun := map[string]int{}
	for i := range slices.Backward(runs) {
		firstRun[runs[i].Variant] = i
	}
	baselines := map[string]string{}
	for i := range runs {
		r := &runs[i]
		if chosen, ok := baselines[r.Scenario]; !ok || firstRun[r.Variant] < firstRun[chosen] {
			baselines[r.Scenario] = r.Variant
		}
	}
	for i := range runs {
		if r := &runs[i]; !r.BaselineUnknown {
			baselines[r.Scenario] = r.Baseline
		}
	}
	for i := range runs {
		if r := &runs[i]; r.BaselineUnknown {
			r.Baseline = baselines[r.Scenario]
		}
	}
}
