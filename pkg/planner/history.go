package planner

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/internal/logs/archive"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/internal/results/history"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/planner/internal/trialcache"
)

const historyWarningPrefix = "old Trials are not pruned until their results are archived: "

// tendHistory archives the results of a history's earlier builds, and prunes the Trials that are past its keep.
// It goes by the stored status, so that no Trial goes before its summary is safe. It returns how soon to look again.
func (p *planner) tendHistory(
	ctx context.Context, stored, benchmark *v1alpha1.Benchmark, owned trialcache.Trials,
) (time.Duration, error) {
	benchmark.Status.Warnings = slices.DeleteFunc(benchmark.Status.Warnings, func(warning string) bool {
		return strings.HasPrefix(warning, historyWarningPrefix)
	})
	if stored.Spec.History == nil || stored.Status.History == nil {
		return 0, nil
	}
	trials := owned.WithoutMetrics()
	var unarchived []string
	if p.archive != nil {
		unarchived = unarchivedBuilds(stored.Status.History, trials)
	}
	expired := expiredTrials(trials, slices.Concat(history.Kept(stored), unarchived))
	err := inParallel(ctx, expired, func(ctx context.Context, trial *v1alpha1.Trial) error {
		sameTrial := client.Preconditions{UID: &trial.UID}
		return client.IgnoreNotFound(p.client.Delete(ctx, trial.DeepCopy(), sameTrial, inBackground))
	})
	if err != nil || len(unarchived) == 0 {
		p.uploads.Forget(historyUpload(client.ObjectKeyFromObject(benchmark)))
		return 0, err
	}
	return p.archiveBuild(ctx, benchmark, unarchived[0], owned), nil
}

// unarchivedBuilds leaves out the newest build, which an edit can still measure again.
func unarchivedBuilds(status *v1alpha1.HistoryStatus, trials []*v1alpha1.Trial) []string {
	hasTrials := lo.KeyBy(trials, func(trial *v1alpha1.Trial) string { return trial.Spec.Check.Build })
	return lo.FilterMap(lo.DropRight(status.Builds, 1), func(build v1alpha1.BuildSummary, _ int) (string, bool) {
		return build.Name, build.Archive == "" && lo.HasKey(hasTrials, build.Name)
	})
}

// expiredTrials are those of a history's other builds that have nothing left to do.
func expiredTrials(trials []*v1alpha1.Trial, keptBuilds []string) []*v1alpha1.Trial {
	kept := lo.Keyify(keptBuilds)
	return lo.Filter(trials, func(trial *v1alpha1.Trial, _ int) bool {
		build := trial.Spec.Check.Build
		awaitsArchive := trial.Status.Archive != nil && !isLost(trial.Status.Archive)
		return build != "" && !lo.HasKey(kept, build) && isFinished(trial) && !awaitsArchive
	})
}

// historyUpload is a name that no Trial can have. A Benchmark uploads one build at a time.
func historyUpload(benchmark client.ObjectKey) client.ObjectKey {
	return uploadName(benchmark, "/history")
}

// archiveBuild starts or checks the upload of one build's results. It returns how soon to look again.
func (p *planner) archiveBuild(
	ctx context.Context, benchmark *v1alpha1.Benchmark, name string, owned trialcache.Trials,
) time.Duration {
	status := benchmark.Status.History
	position := slices.IndexFunc(status.Builds, func(build v1alpha1.BuildSummary) bool { return build.Name == name })
	if position < 0 {
		return afterWriteInterval
	}
	// The upload outlasts this reconcile, so it gets copies.
	ofBuild := benchmark.DeepCopy()
	ofBuild.Spec.Builds = nil
	ofBuild.Status.Builds = nil
	ofBuild.Status.History = history.Of(*ofBuild.Status.History, ofBuild.Status.History.Builds[position])
	key := archive.HistoryKey(benchmark, status.Builds[position].Number)
	progress := p.uploads.Ensure(ctx, historyUpload(client.ObjectKeyFromObject(benchmark)), key, func() io.Reader {
		var saved bytes.Buffer
		// A buffer takes all, and a Trial has no number that JSON cannot hold.
		_ = format.JSON(&saved, results.FromBenchmark(ofBuild, owned.OfBuild(name)))
		return &saved
	})

	status.Builds[position].Archive = progress.URL
	if delay := archiveStatusOf(progress, false); delay != nil && delay.State == v1alpha1.ArchiveDelayed {
		others := lo.Slice(benchmark.Status.Warnings, 0, maxWarnings-1)
		benchmark.Status.Warnings = slices.Concat([]string{outcome.Shorten(historyWarningPrefix + delay.Message)}, others)
	}
	return uploadPollInterval(progress)
}

// announceSteps makes one Event of the steps that a status has gained. The recorder would fold several into the first.
func (p *planner) announceSteps(before, benchmark *v1alpha1.Benchmark) {
	steps := history.NewSteps(before.Status.History, benchmark.Status.History)
	if len(steps) == 0 {
		return
	}
	shown, isWorse := lo.Find(steps, func(step v1alpha1.Step) bool { return step.Verdict == string(results.Worse) })
	kind := corev1.EventTypeWarning
	if !isWorse {
		shown = steps[0]
		kind = corev1.EventTypeNormal
	}
	message := history.Describe(shown)
	if len(steps) > 1 {
		message += fmt.Sprintf("; `quietbench history` has %d more of this build", len(steps)-1)
	}
	p.events.Eventf(benchmark, nil, kind, v1alpha1.ReasonStep, "Confirm", "%.900s", message)
}
