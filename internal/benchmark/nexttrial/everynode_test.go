package nexttrial

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestPartnersRotate(t *testing.T) {
	for size, want := range map[int]string{1: "[   ]", 2: "[b c d b]", 3: "[bc db cd bc]"} {
		w := newSimulation(t, fmt.Sprintf("everyNode: true\nplacement: {nodes: %d}\nrepetitions: 4", size))
		w.Pools = [][]string{{"a", "b", "c", "d"}}
		w.run(t)
		partners := make([]string, 4)
		for _, trial := range w.Trials {
			if trial.Spec.Node == "a" {
				partners[trial.Spec.Block] = strings.Join(trial.Spec.Partners, "")
			}
		}
		if got := fmt.Sprint(partners); got != want || len(w.Trials) != 16 {
			t.Errorf("in groups of %d, the partners of a are %s in %d trials, want %s in 16", size, got, len(w.Trials), want)
		}
	}
}

func TestPairsThatRunTogetherShareNoNode(t *testing.T) {
	w := newSimulation(t, "everyNode: true\nplacement: {nodes: 2}\nrepetitions: 5")
	w.Pools = [][]string{strings.Split("abcdefgh", "")}
	w.run(t)
	rounds := lo.GroupBy(w.Trials, func(trial *v1alpha1.Trial) int64 { return trial.Status.StartTime.Unix() })
	for _, trials := range rounds {
		nodes := lo.FlatMap(trials, func(trial *v1alpha1.Trial, _ int) []string {
			return slices.Concat([]string{trial.Spec.Node}, trial.Spec.Partners)
		})
		if twice := lo.FindDuplicates(nodes); len(twice) > 0 {
			t.Errorf("%v are in two pairs at once", twice)
		}
	}
	// Four pairs at a time would take 10.
	if len(rounds) > 13 {
		t.Errorf("40 trials on 8 nodes take %d rounds", len(rounds))
	}
}
