package planner

import (
	"testing"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestATrialIsArchivedOnlyWithAllItsLogs(t *testing.T) {
	trial := &v1alpha1.Trial{}
	trial.Name = "trial"
	trial.Status.Archive = archiveStatus(v1alpha1.ArchivePending, "")
	trial.Status.Containers = []v1alpha1.ContainerRecord{{Counted: true}, {Pod: plan.ServerName(trial), ImageID: "digest"}}
	done := upload{url: "url"}
	delayed := upload{status: archiveStatus(v1alpha1.ArchiveDelayed, "")}
	for _, test := range []struct {
		name    string
		uploads uploads
		want    v1alpha1.ArchiveState
	}{
		{name: "there are no other containers", uploads: uploads{result: done, server: done}},
		{name: "one is delayed", uploads: uploads{result: done, server: done, others: delayed}, want: v1alpha1.ArchiveDelayed},
		{name: "the server's has gone", uploads: uploads{result: done}, want: v1alpha1.ArchiveLost},
		{name: "the result's has gone", uploads: uploads{server: done}, want: v1alpha1.ArchiveLost},
		{name: "a lost one does not end the others", uploads: uploads{result: delayed}, want: v1alpha1.ArchiveDelayed},
	} {
		test.uploads.markMissing(trial)
		var got v1alpha1.ArchiveState
		if status := test.uploads.furthestBehind().status; status != nil {
			got = status.State
		}
		if got != test.want {
			t.Errorf("%s: the state is %q, want %q", test.name, got, test.want)
		}
	}
}
