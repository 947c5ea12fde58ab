package planner

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/go-logr/logr"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/internal/logs/archive"
	"github.com/quietbench/quietbench/internal/logs/spool"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// slowUpload is how long an upload may take before the status says so, and the longest pause between looks at it.
	slowUpload = 5 * time.Second
	// minUploadPoll is the shortest such pause.
	minUploadPoll = 20 * time.Millisecond
)

// putLog is the archive's Put, with its failures counted.
func (p *planner) putLog(ctx context.Context, key string, log io.Reader) (string, error) {
	url, err := p.archive.Put(ctx, key, log)
	if err != nil && ctx.Err() == nil {
		p.metrics.archiveFailures.Inc()
		logr.FromContextOrDiscard(ctx).Error(err, "The log is not archived yet")
	}
	return url, err
}

// archiveLog starts or checks the upload of a finished trial's log, and records how far it has come. It returns
// how soon to look again, which is 0 once the log is archived or lost. It does not wait for the archive.
func (p *planner) archiveLog(ctx context.Context, trial *v1alpha1.Trial, pods []*corev1.Pod) (time.Duration, error) {
	waiting := trial.Status.Archive
	if trial.Status.Log != "" || isLost(waiting) {
		return 0, nil
	}
	if p.archive == nil {
		return 0, p.giveUpIfWaiting(ctx, trial, "the planner has no archive any more")
	}
	sources := p.countedLogs(trial, pods)
	if len(sources) == 0 {
		return 0, p.giveUpIfWaiting(ctx, trial, "its pods are gone, and the planner has no copy")
	}
	key := client.ObjectKeyFromObject(trial)
	log, err := p.logs.Read(ctx, key, sources)
	if err != nil && trial.Status.Outcome == v1alpha1.OutcomeSucceeded && p.logs.FailingFor(key) < logRetryTimeout {
		return 0, err
	}
	if err == nil {
		// Parsing a part of a log again would give a false number.
		err = log.CheckWhole()
	}
	if err != nil {
		logr.FromContextOrDiscard(ctx).Error(err, "The log is lost, so it is not archived")
		return 0, p.setArchiveStatus(ctx, trial, "", archiveStatus(v1alpha1.ArchiveLost, err.Error()))
	}
	progress := p.uploads.Ensure(ctx, key, archive.Key(trial), log.Reader)
	status := archiveStatusOf(progress, p.logs.IsNearlyFull())
	err = p.setArchiveStatus(ctx, trial, progress.URL, status)
	if status == nil || isLost(status) {
		return 0, err
	}
	return min(max(progress.Elapsed/2, minUploadPoll), slowUpload), err
}

// archiveStatusOf returns nil for a log that is archived. It gives up a delayed log before running trials lack room.
func archiveStatusOf(progress archive.Progress, spoolIsNearlyFull bool) *v1alpha1.ArchiveStatus {
	cause := fmt.Sprintf("the archive has not taken the log within %s", slowUpload)
	switch {
	case progress.URL != "":
		return nil
	case progress.Err != nil:
		cause = progress.Err.Error()
	case progress.Elapsed < slowUpload:
		return archiveStatus(v1alpha1.ArchivePending, "")
	}
	if spoolIsNearlyFull {
		return archiveStatus(v1alpha1.ArchiveLost, "the planner's log spool was nearly full, and "+cause)
	}
	return archiveStatus(v1alpha1.ArchiveDelayed, cause)
}

func archiveStatus(state v1alpha1.ArchiveState, message string) *v1alpha1.ArchiveStatus {
	return &v1alpha1.ArchiveStatus{State: state, Message: outcome.Shorten(message)}
}

func isLost(status *v1alpha1.ArchiveStatus) bool {
	return status != nil && status.State == v1alpha1.ArchiveLost
}

func (p *planner) giveUpIfWaiting(ctx context.Context, trial *v1alpha1.Trial, cause string) error {
	if trial.Status.Archive == nil {
		return nil
	}
	return p.setArchiveStatus(ctx, trial, "", archiveStatus(v1alpha1.ArchiveLost, cause))
}

// setArchiveStatus records where the log is archived, or why it is not.
func (p *planner) setArchiveStatus(
	ctx context.Context, trial *v1alpha1.Trial, url string, status *v1alpha1.ArchiveStatus,
) error {
	if url == trial.Status.Log && lo.FromPtr(status) == lo.FromPtr(trial.Status.Archive) {
		return nil
	}
	changed := trial.DeepCopy()
	changed.Status.Log = url
	changed.Status.Archive = status
	// From a stale cache, a log that is archived and cleaned up would look lost.
	patch := client.MergeFromWithOptions(trial, client.MergeFromWithOptimisticLock{})
	if err := p.client.Status().Patch(ctx, changed, patch); err != nil {
		return client.IgnoreNotFound(err)
	}
	p.trials.Await(ctx, changed)
	return nil
}

// countedLogs lists a finished trial's logs, as far as their pods or the spool still have them.
func (p *planner) countedLogs(trial *v1alpha1.Trial, pods []*corev1.Pod) []spool.Source {
	spooled := p.logs.Pods(client.ObjectKeyFromObject(trial))
	var sources []spool.Source
	for _, record := range trial.Status.Containers {
		if !record.Counted {
			continue
		}
		if pod, found := lo.Find(pods, func(pod *corev1.Pod) bool { return pod.Name == record.Pod }); found {
			sources = append(sources, spool.Source(outcome.SourceOf(pod, record.Name)))
		} else if uid, known := spooled[record.Pod]; known {
			source := spool.Source{Namespace: trial.Namespace, Pod: record.Pod, UID: uid, Container: record.Name}
			sources = append(sources, source)
		}
	}
	return sources
}

// forgetLogs ends a trial's upload, and frees its space in the spool.
func (p *planner) forgetLogs(trial client.ObjectKey) {
	p.uploads.Forget(trial)
	p.logs.Forget(trial)
}
