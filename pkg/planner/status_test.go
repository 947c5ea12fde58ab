package planner

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/logs/archive"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func trialsWithStatus(statuses ...v1alpha1.TrialStatus) []*v1alpha1.Trial {
	return lo.Map(statuses, func(s v1alpha1.TrialStatus, _ int) *v1alpha1.Trial { return &v1alpha1.Trial{Status: s} })
}

func TestWhichWaitIsShown(t *testing.T) {
	running := v1alpha1.TrialStatus{StartTime: &metav1.MicroTime{}}
	waiting := v1alpha1.TrialStatus{Message: "waiting"}
	slow := v1alpha1.TrialStatus{StartTime: &metav1.MicroTime{}, Reason: v1alpha1.ReasonSlowStart, Message: "slow"}
	blocked := v1alpha1.TrialStatus{BlockedSince: &metav1.Time{}, Message: "blocked"}
	for want, trials := range map[string][]*v1alpha1.Trial{
		"waiting": trialsWithStatus(waiting),
		"":        trialsWithStatus(waiting, running),
		"slow":    trialsWithStatus(waiting, running, slow),
		"blocked": trialsWithStatus(waiting, running, slow, blocked),
	} {
		if _, got := activity(trials); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestArchiveStatus(t *testing.T) {
	denied := errors.New("denied")
	for _, c := range []struct {
		progress   archive.Progress
		nearlyFull bool
		want       v1alpha1.ArchiveState
	}{
		{progress: archive.Progress{URL: "url", Elapsed: time.Hour}, nearlyFull: true},
		{progress: archive.Progress{Elapsed: time.Second}, nearlyFull: true, want: v1alpha1.ArchivePending},
		{progress: archive.Progress{Elapsed: slowUpload}, want: v1alpha1.ArchiveDelayed},
		{progress: archive.Progress{Err: denied}, want: v1alpha1.ArchiveDelayed},
		{progress: archive.Progress{Elapsed: slowUpload}, nearlyFull: true, want: v1alpha1.ArchiveLost},
	} {
		if got := lo.FromPtr(archiveStatusOf(c.progress, c.nearlyFull)); got.State != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestLogWarningsComeAndGo(t *testing.T) {
	delayed := v1alpha1.TrialStatus{Archive: archiveStatus(v1alpha1.ArchiveDelayed, "denied")}
	trials := trialsWithStatus(delayed, delayed,
		v1alpha1.TrialStatus{Archive: archiveStatus(v1alpha1.ArchivePending, ""), EndTime: &metav1.MicroTime{}},
		v1alpha1.TrialStatus{Archive: archiveStatus(v1alpha1.ArchiveLost, "gone")},
		v1alpha1.TrialStatus{Reason: v1alpha1.ReasonLogSpoolFull, Message: "full"})
	var benchmark v1alpha1.Benchmark
	benchmark.Status.Warnings = slices.Repeat([]string{"other"}, maxWarnings)
	others := benchmark.Status.Warnings[:maxWarnings-3]
	want := slices.Concat(others, []string{
		"the logs of 2 trial(s) are not archived yet: denied",
		"the logs of 1 trial(s) will not be archived: gone",
		"the logs of 1 trial(s) could not be kept: full",
	})
	for range 2 {
		setLogWarnings(&benchmark, trials, time.Time{})
		if got := benchmark.Status.Warnings; !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	}
	setLogWarnings(&benchmark, nil, time.Time{})
	if got := benchmark.Status.Warnings; !slices.Equal(got, others) {
		t.Errorf("without trials: got %q", got)
	}
}

func TestAnUploadThatNeverBeginsEndsInAWarning(t *testing.T) {
	end := time.Unix(1000, 0)
	trial := &v1alpha1.Trial{Status: v1alpha1.TrialStatus{
		EndTime: new(metav1.NewMicroTime(end)), Archive: &v1alpha1.ArchiveStatus{State: v1alpha1.ArchivePending},
	}}
	for age, isAwaited := range map[time.Duration]bool{time.Second: true, longestPending: false} {
		warnings := logWarningsOf([]*v1alpha1.Trial{trial}, end.Add(age))
		if awaitsFirstUpload(trial, end.Add(age)) != isAwaited || (len(warnings) == 0) != isAwaited {
			t.Errorf("after %s, the warnings are %q", age, warnings)
		}
	}
}
