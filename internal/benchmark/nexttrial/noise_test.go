package nexttrial

import (
	"slices"
	"testing"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestABlockLeavesANoisyNode(t *testing.T) {
	for freeGroups, wantDisturbed := range map[int]int32{1: 1, 0: 2} {
		w := newSimulation(t, "builds: [a, b]\nrepetitions: 1")
		w.FreeGroups = freeGroups
		w.setOutcome = func(trial *v1alpha1.Trial) {
			// The noise begins after the first run, and lasts as long as the first hold.
			if len(w.Trials) > 0 && trial.Spec.Group == w.Trials[0].Spec.Group {
				trial.Status.Outcome = v1alpha1.OutcomeDisturbed
				trial.Status.Reason = v1alpha1.ReasonNoise
				trial.Status.Nodes = []v1alpha1.NodeRecord{{Name: "noisy"}}
			}
		}
		d := w.run(t)
		avoided := w.Trials[len(w.Trials)-1].Spec.AvoidNodes
		if d.Counts.Disturbed != wantDisturbed || w.paired()["build=b"] != 1 || !slices.Equal(avoided, []string{"noisy"}) {
			t.Errorf("with %d free: %+v, the pairs %v, and %v avoided", freeGroups, d.Counts, w.paired(), avoided)
		}
	}
}

func TestEveryBlockAvoidsNodesThatAPodRuledOut(t *testing.T) {
	w := newSimulation(t, "builds: [a, b]\nrepetitions: 2\nparallelism: 1")
	w.setOutcome = func(trial *v1alpha1.Trial) {
		if len(w.Trials) == 0 {
			trial.Status.Outcome = v1alpha1.OutcomeDisturbed
			trial.Status.Reason = v1alpha1.ReasonNodesRuledOut
			trial.Status.RuledOutNodes = []string{"far"}
		}
	}
	w.run(t)
	for _, trial := range w.Trials[1:] {
		if trial.Spec.Group == w.Trials[0].Spec.Group || !slices.Equal(trial.Spec.AvoidNodes, []string{"far"}) {
			t.Errorf("a later trial has the group %s, and avoids %v", trial.Spec.Group, trial.Spec.AvoidNodes)
		}
	}
	if pairs := w.paired()["build=b"]; pairs != 2 {
		t.Errorf("%d pairs", pairs)
	}
}
