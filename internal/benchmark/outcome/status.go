package outcome

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// These bound a Trial's size. The first two are also in its schema.
const (
	maxMetrics      = 128
	maxContainers   = 32
	maxMessageBytes = 1024
)

// Progress is the status of a run that has not ended.
func (r *Run) Progress() v1alpha1.TrialStatus {
	status := *r.Trial.Status.DeepCopy()
	status.Phase = v1alpha1.TrialWaiting
	switch {
	case r.stillBlocked():
		// The first message stays: an error that differs each time would be written each time.
	case r.Obstacle != nil:
		status.Reason, status.Message, status.BlockedSince = r.Obstacle.Reason, Shorten(r.Obstacle.Message), new(metav1.NewTime(r.Now))
	default:
		status.Reason, status.Message, status.BlockedSince = "", Shorten(r.Waiting()), nil
	}
	if w := r.Workload; w != nil {
		status.Workload = &v1alpha1.WorkloadReference{APIVersion: w.GetAPIVersion(), Kind: w.GetKind(), UID: w.GetUID()}
	}
	if len(r.Nodes) > 0 {
		status.StartTime = cmp.Or(status.StartTime, new(metav1.NewMicroTime(r.Now)))
		status.Nodes = r.nodeRecords()
	}
	for _, node := range r.Nodes {
		if node.Bench != nil && status.Hold.ID == "" && r.heldOn(node.Bench) {
			status.Hold = v1alpha1.HoldReference{ID: node.Bench.Spec.Hold.ID, Expires: node.Bench.Spec.Hold.Expires}
		}
	}
	if status.StartTime != nil {
		status.Phase = v1alpha1.TrialRunning
	}
	return status
}

// Record is the status of a run that has ended, with its provenance.
func (r *Run) Record(verdict Verdict, reading Reading) v1alpha1.TrialStatus {
	status := r.Progress()
	status.Phase, status.Outcome = v1alpha1.TrialPhase(verdict.Outcome), verdict.Outcome
	status.Reason, status.Message = verdict.Reason, Shorten(verdict.Message)
	status.EndTime, status.BlockedSince = new(metav1.NewMicroTime(r.Now)), nil
	status.Parser, status.Metrics = reading.Parser, reading.Metrics
	status.Containers = r.containerRecords()
	return status
}

// Shorten cuts a message to fit in a status.
func Shorten(message string) string {
	if len(message) <= maxMessageBytes {
		return message
	}
	return strings.ToValidUTF8(message[:maxMessageBytes], "") + "…"
}

func (r *Run) nodeRecords() []v1alpha1.NodeRecord {
	var records []v1alpha1.NodeRecord
	for _, node := range r.Nodes {
		record := v1alpha1.NodeRecord{Name: node.Name}
		if node.Object != nil {
			record.Kernel = node.Object.Status.NodeInfo.KernelVersion
		}
		if closed := r.closing(node); closed != nil {
			record.Machine = node.Bench.Status.Machine
			record.Settings, record.CachesDropped, record.Noise = closed.Settings, closed.CachesDropped, closed.Noise
		}
		records = append(records, record)
	}
	return records
}

func (r *Run) containerRecords() []v1alpha1.ContainerRecord {
	var records []v1alpha1.ContainerRecord
	logs := r.Logs()
	for _, pod := range r.Pods {
		sidecars := slices.DeleteFunc(slices.Clone(pod.Spec.InitContainers), func(c corev1.Container) bool {
			return ptr.Deref(c.RestartPolicy, "") != corev1.ContainerRestartPolicyAlways
		})
		statuses := slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses)
		for _, container := range slices.Concat(pod.Spec.Containers, sidecars) {
			record := v1alpha1.ContainerRecord{
				Name: container.Name, Pod: pod.Name, Node: pod.Spec.NodeName, Image: container.Image, QOSClass: pod.Status.QOSClass,
				Limits: container.Resources.Limits.DeepCopy(), Injected: r.injected(pod, container.Name),
				Counted: slices.Contains(logs, sourceOf(pod, container.Name)),
			}
			delete(record.Limits, v1alpha1.ResourceSlot)
			if i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == container.Name }); i >= 0 {
				record.ImageID = statuses[i].ImageID
			}
			records = append(records, record)
		}
	}
	return records[:min(len(records), maxContainers)]
}

// Reading is what a log gave.
type Reading struct {
	Parser  string
	Metrics []v1alpha1.Metric
}

// Read parses the log of a run that ended well. The metric to compare by comes
// first, and those with a limit next, where the cap spares them. With an error there are no metrics.
func (r *Run) Read(log io.Reader) (Reading, error) {
	tool, metrics, err := parse.Log(log, r.Plan.Parser)
	if errors.Is(err, parse.ErrNoTool) {
		tool, err = parse.None, nil
		metrics = []v1alpha1.Metric{{Name: "duration", Value: r.duration().Seconds(), Unit: "s", Better: v1alpha1.Lower}}
	}
	if err != nil {
		return Reading{Parser: tool}, err
	}
	var order []int
	for place, wanted := range r.Plan.Metrics() {
		i := slices.IndexFunc(metrics, wanted.Matches)
		if i < 0 {
			return Reading{Parser: tool}, missingMetric(place, tool, metrics)
		}
		order = append(order, i)
	}
	for i := range min(len(metrics), maxMetrics) {
		order = append(order, i)
	}
	reading := Reading{Parser: tool}
	for at, i := range order {
		if len(reading.Metrics) < maxMetrics && slices.Index(order, i) == at {
			reading.Metrics = append(reading.Metrics, metrics[i])
		}
	}
	reading.Metrics[0].Better = cmp.Or(r.Plan.Benchmark.Spec.Metric.Better, reading.Metrics[0].Better)
	return reading, nil
}

// missingMetric takes a place among the plan's Metrics.
func missingMetric(place int, tool string, found []v1alpha1.Metric) error {
	field := "spec.metric"
	if place > 0 {
		field = fmt.Sprintf("spec.tuning.limits[%d].metric", place-1)
	}
	var names []string
	for _, metric := range found {
		names = append(names, metric.Name)
	}
	return fmt.Errorf("no metric matches %s: parser %s found %s", field, tool, strings.Join(slices.Compact(names), ", "))
}

// duration spans the main containers. The kubelet reports it in whole seconds.
func (r *Run) duration() time.Duration {
	var first, last time.Time
	for _, pod := range r.Pods {
		main := r.mainContainer(pod)
		if isServer(pod) || !r.Plan.Kind.CountsLogOf(pod) || main == nil || main.State.Terminated == nil {
			continue
		}
		ended := main.State.Terminated
		if first.IsZero() || ended.StartedAt.Time.Before(first) {
			first = ended.StartedAt.Time
		}
		if ended.FinishedAt.After(last) {
			last = ended.FinishedAt.Time
		}
	}
	return last.Sub(first)
}
