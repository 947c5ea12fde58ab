package outcome

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// These bound a Trial's size. The first two are also in its schema.
const (
	maxContainers    = 32
	maxRuledOutNodes = 32
	maxMessageBytes  = 1024
	// LogTailBytes is how much of a log a Trial keeps.
	LogTailBytes = 2048
)

// Progress returns the status of a trial that has not ended.
func (o *Observation) Progress() v1alpha1.TrialStatus {
	status := *o.Trial.Status.DeepCopy()
	status.Phase = v1alpha1.TrialWaiting
	switch {
	case o.stillBlocked():
		// The first message stays: an error that differs each time would be written each time.
	case o.Blocker != nil:
		status.Reason = o.Blocker.Reason
		status.Message = Shorten(o.Blocker.Message + endsAfter(o.patience()))
		status.BlockedSince = new(metav1.NewTime(o.Now))
	default:
		reason, message := o.waitsFor()
		status.Reason = reason
		status.Message = Shorten(message)
		status.BlockedSince = nil
	}
	if o.wasQueued() && o.queueMessage() == "" {
		status.AdmissionTime = new(metav1.NewTime(o.Now))
	}
	if w := o.Workload; w != nil {
		status.Workload = &v1alpha1.WorkloadReference{APIVersion: w.GetAPIVersion(), Kind: w.GetKind(), UID: w.GetUID()}
	}
	if len(o.Nodes) > 0 {
		if status.StartTime == nil {
			status.StartTime = new(metav1.NewMicroTime(o.Now))
		}
		status.Nodes = o.nodeRecords()
	}
	for _, node := range o.Nodes {
		if status.Hold.ID == "" && o.heldOn(node.Bench) {
			status.Hold = v1alpha1.HoldReference{ID: node.Bench.Spec.Hold.ID, Expires: node.Bench.Spec.Hold.Expires}
		}
	}
	if status.StartTime != nil {
		status.Phase = v1alpha1.TrialRunning
	}
	return status
}

// waitsFor says what a trial without a Blocker waits for, if anything.
func (o *Observation) waitsFor() (reason, message string) {
	if message := o.queueMessage(); message != "" {
		return v1alpha1.ReasonQueued, message
	}
	if message := o.pullMessage(); message != "" {
		return v1alpha1.ReasonImagePullBackOff, message
	}
	if message := o.startMessage(); message != "" {
		return v1alpha1.ReasonSlowStart, message
	}
	return "", o.schedulerMessage()
}

// FinalStatus returns the status of a trial that has ended, with its provenance.
func (o *Observation) FinalStatus(termination Termination, parsed ParsedLog) v1alpha1.TrialStatus {
	status := o.Progress()
	status.Phase = v1alpha1.TrialPhase(termination.Outcome)
	status.Outcome = termination.Outcome
	status.Reason = termination.Reason
	status.Message = Shorten(termination.Message)
	if o.IsSetup() && termination.Outcome != v1alpha1.OutcomeSucceeded {
		status.Message = Shorten("in the setup, " + termination.Message)
	}
	status.BlockedSince = nil
	status.EndTime = new(metav1.NewMicroTime(o.Now))
	status.RuledOutNodes = termination.ruledOut
	status.Parser = parsed.Parser
	if termination.Outcome != v1alpha1.OutcomeFailed {
		status.Metrics = parsed.Metrics
		status.OmittedMetrics = parsed.Omitted
	}
	status.Containers = o.containerRecords()
	return status
}

// Shorten cuts a message to fit in a status.
func Shorten(message string) string {
	if len(message) <= maxMessageBytes {
		return message
	}
	return strings.ToValidUTF8(message[:maxMessageBytes], "") + "…"
}

func (o *Observation) nodeRecords() []v1alpha1.NodeRecord {
	var records []v1alpha1.NodeRecord
	for _, node := range o.Nodes {
		record := v1alpha1.NodeRecord{Name: node.Name}
		if node.Object != nil {
			record.Kernel = node.Object.Status.NodeInfo.KernelVersion
			record.Zone = node.Object.Labels[corev1.LabelTopologyZone]
			record.InstanceType = node.Object.Labels[corev1.LabelInstanceTypeStable]
			record.Architecture = node.Object.Labels[corev1.LabelArchStable]
			record.CPUs = int32(node.Object.Status.Capacity.Cpu().Value())
		}
		if closed := o.readBack(node); closed != nil {
			record.Machine = node.Bench.Status.Machine
			record.Settings = closed.Settings
			record.SettingsUnverified = closed.SettingsUnverified
			record.SkippedSettings = closed.SkippedSettings
			record.SettingWarnings = closed.SettingWarnings
			record.CachesDropped = closed.CachesDropped
			record.Noise = closed.Noise
			record.UsageOmitted = closed.UsageOmitted
		}
		records = append(records, record)
	}
	return records
}

func (o *Observation) containerRecords() []v1alpha1.ContainerRecord {
	var records []v1alpha1.ContainerRecord
	logs := o.Logs()
	for _, pod := range o.Pods {
		sidecars := slices.DeleteFunc(slices.Clone(pod.Spec.InitContainers), func(c corev1.Container) bool {
			return ptr.Deref(c.RestartPolicy, "") != corev1.ContainerRestartPolicyAlways
		})
		statuses := statusesOf(pod)
		for _, container := range slices.Concat(pod.Spec.Containers, sidecars) {
			record := v1alpha1.ContainerRecord{
				Name:     container.Name,
				Pod:      pod.Name,
				Node:     pod.Spec.NodeName,
				Image:    container.Image,
				QOSClass: pod.Status.QOSClass,
				Limits:   container.Resources.Limits.DeepCopy(),
				Injected: o.injected(pod, container.Name),
				Counted:  slices.Contains(logs, SourceOf(pod, container.Name)),
			}
			delete(record.Limits, v1alpha1.ResourceSlot)
			for _, status := range statuses {
				if status.Name == container.Name {
					record.ImageID = status.ImageID
				}
			}
			records = append(records, record)
		}
	}
	return records[:min(len(records), maxContainers)]
}
