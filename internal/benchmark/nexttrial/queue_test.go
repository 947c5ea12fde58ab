package nexttrial

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestBehindAQueueNoBlockAsksForTheNodesOfAnother(t *testing.T) {
	for queued, want := range map[bool]int{false: 1, true: 0} {
		in := Input{Plan: planOf(t, "builds: [a, b]\nrepetitions: 2"), FreeGroups: 1}
		in.Trials = Next(in).Create
		in.FreeGroups = 0
		in.Trials[0].Status.StartTime = &metav1.MicroTime{}
		if queued {
			in.Trials[0].Status.AdmissionTime = &metav1.Time{}
		}
		if got := len(Next(in).Create); got != want {
			t.Errorf("with queued=%t, %d more blocks start, want %d", queued, got, want)
		}
	}
}
