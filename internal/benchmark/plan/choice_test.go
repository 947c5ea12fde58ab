package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestTheBaselineGetsAParamInTheUnitOfItsOtherValues(t *testing.T) {
	p, err := tunedPlan(t, `tuning: {params: [{name: size, min: 1Ki, max: 1Mi, default: 64Ki},
  {name: wait, min: 5ms, max: 2s, default: 1s}, {name: heap, values: [2Gi, 1Gi], default: 1Gi}]}`, "")
	if err != nil {
		t.Fatal(err)
	}
	want := v1alpha1.Settings{"size": "65536", "wait": "1000ms", "heap": "1Gi"}
	for name, value := range p.Search.paramValues(nil) {
		if fmt.Sprint(value) != string(want[name]) {
			t.Errorf("%s is %v, want %s", name, value, want[name])
		}
	}
	trial := p.NewTrial(p.Variants[1], Slot{Purpose: v1alpha1.PurposeSearch})
	if !maps.Equal(trial.Spec.KnobDefaults, want) {
		t.Errorf("the trial records the defaults %v", trial.Spec.KnobDefaults)
	}
}

func TestWhatTheRulesExcludeIsNotChecked(t *testing.T) {
	const space = `spec:
  knobs: [{name: sysctl.vm.dirty_ratio, values: [5]}, {name: sysctl.vm.dirty_bytes, values: [64Mi]}]
  constraints: ['!(has(knobs["sysctl.vm.dirty_ratio"]) && has(knobs["sysctl.vm.dirty_bytes"]))']`
	if _, err := tunedPlan(t, "tuning: {searchSpace: s}", space); err != nil {
		t.Error(err)
	}
}

func TestConstraintsWaitForTheirSearchSpace(t *testing.T) {
	const rest = coresParam + `, constraints: ['knobs.cores < knobs["sysctl.vm.swappiness"]']}`
	if p, err := tunedPlan(t, "tuning: {searchSpace: missing, "+rest, ""); err != nil || p.Missing == nil {
		t.Errorf("a missing search space gave %v", err)
	}
	if _, err := tunedPlan(t, "tuning: {"+rest, ""); err == nil || !strings.Contains(err.Error(), "no knob is named") {
		t.Errorf("no search space gave %v", err)
	}
}

func TestARelativeLimitHasTheDefaultsRunThreeTimes(t *testing.T) {
	s := Search{Tuning: v1alpha1.Tuning{Limits: []v1alpha1.Limit{{FailIfWorse: "5%"}}}}
	finished := []*v1alpha1.Trial{{}}
	var repeats []int
	for len(finished) < 60 {
		trial := &v1alpha1.Trial{Spec: v1alpha1.TrialSpec{Knobs: v1alpha1.Settings{"a": "1"}}}
		if s.NeedsRunOfDefaults(finished, nil) {
			repeats = append(repeats, len(finished))
			trial.Spec.Knobs = nil
		}
		finished = append(finished, trial)
	}
	if !slices.Equal(repeats, []int{10, 20}) {
		t.Errorf("they ran again after %v runs", repeats)
	}
}
