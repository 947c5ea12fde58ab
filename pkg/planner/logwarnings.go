package planner

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// logWarningPrefix tells the warnings about logs from a Benchmark's others, which need its plan to be made again.
const logWarningPrefix = "the logs of "

// longestPending bounds a Benchmark's wait for an upload that cannot even begin.
const longestPending = time.Minute

// setLogWarnings brings the warnings about the trials' logs up to date. It also serves a Benchmark that has finished.
func setLogWarnings(benchmark *v1alpha1.Benchmark, trials []*v1alpha1.Trial, now time.Time) {
	others := slices.DeleteFunc(slices.Clone(benchmark.Status.Warnings), func(warning string) bool {
		return strings.HasPrefix(warning, logWarningPrefix)
	})
	warnings := logWarningsOf(trials, now)
	benchmark.Status.Warnings = slices.Concat(others[:min(len(others), maxWarnings-len(warnings))], warnings)
}

func logWarningsOf(trials []*v1alpha1.Trial, now time.Time) []string {
	var delayed, lost, refused []string
	for _, trial := range trials {
		if isSuperseded(trial) {
			continue
		}
		switch status := trial.Status; {
		case status.Reason == v1alpha1.ReasonLogSpoolFull:
			refused = append(refused, status.Message)
		case archiveStateOf(trial) == v1alpha1.ArchiveDelayed:
			delayed = append(delayed, status.Archive.Message)
		case archiveStateOf(trial) == v1alpha1.ArchivePending && !awaitsFirstUpload(trial, now):
			delayed = append(delayed, "the upload has not begun: see the planner's log")
		case archiveStateOf(trial) == v1alpha1.ArchiveLost:
			lost = append(lost, status.Archive.Message)
		}
	}
	return slices.Concat(
		logWarning("are not archived yet", delayed),
		logWarning("will not be archived", lost),
		logWarning("could not be kept", refused),
	)
}

// logWarning returns one warning for the trials that have these causes, or none if there are none.
func logWarning(what string, causes []string) []string {
	if len(causes) == 0 {
		return nil
	}
	// Any one cause will do, but it must not depend on the order of the Trials.
	warning := fmt.Sprintf("%s%d trial(s) %s: %s", logWarningPrefix, len(causes), what, slices.Max(causes))
	return []string{outcome.Shorten(warning)}
}

func archiveStateOf(trial *v1alpha1.Trial) v1alpha1.ArchiveState {
	if trial.Status.Archive == nil {
		return ""
	}
	return trial.Status.Archive.State
}

// awaitsFirstUpload reports whether a trial has only just ended, and it is not yet known how its upload goes.
func awaitsFirstUpload(trial *v1alpha1.Trial, now time.Time) bool {
	end := trial.Status.EndTime
	return archiveStateOf(trial) == v1alpha1.ArchivePending && end != nil && now.Sub(end.Time) < longestPending
}
