package results

import (
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// FiniteEffects drops the effects whose numbers JSON cannot hold.
func FiniteEffects(effects []v1alpha1.KnobEffect) []v1alpha1.KnobEffect {
	return lo.Filter(effects, func(e v1alpha1.KnobEffect, _ int) bool { return finite(e.Ratio+e.Low+e.High) != nil })
}

// IsNodeSetting tells the knobs of Best that are set on a node from the workload's parameters.
func (t *Tuning) IsNodeSetting(knob string) bool { return t.Node.Settings[knob] != "" }

// NodeWithout returns Node with these knobs as the baseline has them.
func (t *Tuning) NodeWithout(knobs []string) v1alpha1.NodeTuning {
	node := *t.Node.DeepCopy()
	for _, knob := range knobs {
		delete(node.Settings, knob)
	}
	node.Settings = lo.Assign(node.Settings, lo.PickByKeys(t.baselineSettings, knobs))
	return node
}

// baselineSettingsOf returns the node settings of the baseline's profile.
func baselineSettingsOf(candidate *RunRecord, runs []*RunRecord) v1alpha1.Settings {
	isBaseline := func(r *RunRecord) bool { return r.Variant == candidate.Baseline }
	if i := slices.IndexFunc(runs, isBaseline); i >= 0 {
		return runs[i].Settings
	}
	return nil
}
