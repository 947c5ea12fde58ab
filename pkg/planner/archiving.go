package planner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/internal/benchmark/plan"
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

// followOtherLogs copies the logs that are only archived. Whatever goes wrong with them, the trial goes on.
func (p *planner) followOtherLogs(ctx context.Context, observed *outcome.Observation) {
	if p.archive == nil {
		return
	}
	for _, log := range observed.OtherLogs() {
		if err := p.logs.FollowExtra(ctx, client.ObjectKeyFromObject(observed.Trial), spool.Source(log)); err != nil {
			logr.FromContextOrDiscard(ctx).Error(err, "Cannot follow a log", "pod", log.Pod, "container", log.Container)
		}
	}
}

// upload is how far one of a trial's files in the archive has come. It is empty if there is no such file.
type upload struct {
	url string
	// status says why there is no URL.
	status *v1alpha1.ArchiveStatus
	// pollInterval is 0 unless the upload goes on.
	pollInterval time.Duration
}

// uploads are those of the result's log, the server's logs, and the other containers'.
type uploads struct{ result, server, others upload }

// archiveLogs starts or checks the uploads of a finished trial's logs, and records how far they have come. It returns
// how soon to look again, which is 0 once each is archived or lost. It does not wait for the archive.
func (p *planner) archiveLogs(ctx context.Context, trial *v1alpha1.Trial, pods []*corev1.Pod) (time.Duration, error) {
	status := trial.Status
	isArchived := status.Archive == nil && cmp.Or(status.Log, status.ServerLog, status.OtherLogs) != ""
	if isArchived || isLost(status.Archive) {
		return 0, nil
	}
	all := uploads{
		result: upload{url: status.Log},
		server: upload{url: status.ServerLog},
		others: upload{url: status.OtherLogs},
	}
	if p.archive == nil {
		all.result.status = lostIfWaiting(trial, "the planner has no archive any more")
		return 0, p.recordUploads(ctx, trial, all)
	}
	counted := p.countedLogs(trial, pods)
	ofServer, others := p.extraLogs(trial, pods, counted)
	// The server's pod is on its way out, so its logs come first.
	if all.server.url == "" {
		all.server = p.uploadExtra(ctx, trial, serverUpload, archive.ServerKey(trial), ofServer)
	}
	if all.others.url == "" {
		all.others = p.uploadExtra(ctx, trial, othersUpload, archive.OthersKey(trial), others)
	}
	if all.result.url == "" && len(counted) > 0 {
		var err error
		if all.result, err = p.uploadResult(ctx, trial, counted); err != nil {
			return 0, err
		}
	}
	all.markMissing(trial)
	return all.furthestBehind().pollInterval, p.recordUploads(ctx, trial, all)
}

// markMissing gives up the files that the trial should have, and for which there is nothing to upload.
func (u *uploads) markMissing(trial *v1alpha1.Trial) {
	records := trial.Status.Containers
	hasResultLog := slices.ContainsFunc(records, func(c v1alpha1.ContainerRecord) bool { return c.Counted })
	hasNothing := *u == uploads{}
	if hasNothing || hasResultLog && u.result == (upload{}) {
		u.result.status = lostIfWaiting(trial, "its pods are gone, and the planner has no copy")
	}
	serverRan := slices.ContainsFunc(records, func(c v1alpha1.ContainerRecord) bool {
		return c.Pod == plan.ServerName(trial) && c.ImageID != ""
	})
	if u.server == (upload{}) && serverRan {
		u.server.status = lostIfWaiting(trial, "its server's pod is gone, and the planner has no copy")
	}
}

// furthestBehind returns the upload that speaks for all. One that is lost does so only once the others have ended.
func (u *uploads) furthestBehind() upload {
	states := []v1alpha1.ArchiveState{v1alpha1.ArchiveDelayed, v1alpha1.ArchivePending, v1alpha1.ArchiveLost}
	for _, state := range states {
		for _, one := range []upload{u.result, u.server, u.others} {
			if one.status != nil && one.status.State == state {
				return one
			}
		}
	}
	return upload{}
}

// uploadResult returns an error if it is worth trying to read the logs again.
func (p *planner) uploadResult(ctx context.Context, trial *v1alpha1.Trial, sources []spool.Source) (upload, error) {
	key := client.ObjectKeyFromObject(trial)
	log, err := p.logs.Read(ctx, key, sources)
	if err != nil && trial.Status.Outcome == v1alpha1.OutcomeSucceeded && p.logs.FailingFor(key) < logRetryTimeout {
		return upload{}, err
	}
	if err == nil {
		// Parsing a part of a log again would give a false number.
		err = log.CheckWhole()
	}
	if err != nil {
		logr.FromContextOrDiscard(ctx).Error(err, "The log is lost, so it is not archived")
		return upload{status: archiveStatus(v1alpha1.ArchiveLost, err.Error())}, nil
	}
	return p.uploadOf(p.uploads.Ensure(ctx, key, archive.Key(trial), log.Reader)), nil
}

// These tell a trial's further uploads from that of its result. No Trial's name has a slash.
const (
	serverUpload = "/server"
	othersUpload = "/others"
)

func uploadName(trial client.ObjectKey, suffix string) client.ObjectKey {
	trial.Name += suffix
	return trial
}

// uploadExtra archives as much of the logs as can be had. The file says what may be missing.
func (p *planner) uploadExtra(
	ctx context.Context, trial *v1alpha1.Trial, suffix, key string, sources []spool.Source,
) upload {
	if len(sources) == 0 {
		return upload{}
	}
	name := client.ObjectKeyFromObject(trial)
	log, err := p.logs.ReadExtra(ctx, name, sources)
	if err != nil {
		return upload{status: archiveStatus(v1alpha1.ArchiveLost, err.Error())}
	}
	return p.uploadOf(p.uploads.Ensure(ctx, uploadName(name, suffix), key, log.TitledReader))
}

func (p *planner) uploadOf(progress archive.Progress) upload {
	current := upload{url: progress.URL, status: archiveStatusOf(progress, p.logs.IsNearlyFull())}
	if current.status != nil && !isLost(current.status) {
		current.pollInterval = uploadPollInterval(progress)
	}
	return current
}

func uploadPollInterval(progress archive.Progress) time.Duration {
	return min(max(progress.Elapsed/2, minUploadPoll), slowUpload)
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

// lostIfWaiting returns nil for a trial that has no logs to archive.
func lostIfWaiting(trial *v1alpha1.Trial, cause string) *v1alpha1.ArchiveStatus {
	if trial.Status.Archive == nil {
		return nil
	}
	return archiveStatus(v1alpha1.ArchiveLost, cause)
}

// recordUploads records where the logs are archived, or why one is not.
func (p *planner) recordUploads(ctx context.Context, trial *v1alpha1.Trial, all uploads) error {
	changed := trial.DeepCopy()
	changed.Status.Log = all.result.url
	changed.Status.ServerLog = all.server.url
	changed.Status.OtherLogs = all.others.url
	changed.Status.Archive = all.furthestBehind().status
	if equality.Semantic.DeepEqual(changed.Status, trial.Status) {
		return nil
	}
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

// extraLogs lists the logs beside the counted ones, as far as their pods or the spool still have them.
func (p *planner) extraLogs(
	trial *v1alpha1.Trial, pods []*corev1.Pod, counted []spool.Source,
) (ofServer, others []spool.Source) {
	var all []spool.Source
	for _, pod := range pods {
		for _, log := range outcome.LogsOf(pod) {
			all = append(all, spool.Source(log))
		}
	}
	all = append(all, p.logs.Sources(client.ObjectKeyFromObject(trial))...)
	name := func(s spool.Source) string { return s.Pod + "/" + s.Container }
	countedByName := lo.KeyBy(counted, name)
	all = slices.DeleteFunc(lo.UniqBy(all, name), func(s spool.Source) bool { return lo.HasKey(countedByName, name(s)) })
	slices.SortFunc(all, func(a, b spool.Source) int {
		return cmp.Or(cmp.Compare(a.Pod, b.Pod), a.Started.Compare(b.Started), cmp.Compare(a.Container, b.Container))
	})
	return lo.FilterReject(all, func(s spool.Source, _ int) bool { return s.Pod == plan.ServerName(trial) })
}

// forgetLogs ends a trial's uploads, and frees their space in the spool.
func (p *planner) forgetLogs(trial client.ObjectKey) {
	p.uploads.Forget(trial)
	p.uploads.Forget(uploadName(trial, serverUpload))
	p.uploads.Forget(uploadName(trial, othersUpload))
	p.logs.Forget(trial)
}
