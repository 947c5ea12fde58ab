package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Trial is one run of one variant, and the record of its result. The planner
// writes it. Deleting a Trial makes the planner run it again.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=quietbench
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Variant,type=string,JSONPath=`.spec.variant`
// +kubebuilder:printcolumn:name=Block,type=integer,JSONPath=`.spec.block`
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Node,type=string,JSONPath=`.status.nodes[0].name`
// +kubebuilder:printcolumn:name=Value,type=number,JSONPath=`.status.metrics[0].value`
// +kubebuilder:printcolumn:name=Unit,type=string,JSONPath=`.status.metrics[0].unit`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Purpose,type=string,JSONPath=`.spec.purpose`,priority=1
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.message`,priority=1
type Trial struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what runs. It cannot be changed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a Trial's spec cannot be changed"
	Spec TrialSpec `json:"spec"`
	// Status is the record of the run.
	// +optional
	// +kubebuilder:validation:XValidation:rule="!has(oldSelf.outcome) || (has(self.outcome) && self.outcome == oldSelf.outcome)",message="an outcome is recorded once"
	Status TrialStatus `json:"status,omitzero"`
}

// TrialList is a list of Trials.
// +kubebuilder:object:root=true
type TrialList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Trial `json:"items"`
}

// Purpose is why a trial runs.
// +kubebuilder:validation:Enum=Setup;Warmup;Measure;Search;Confirm
type Purpose string

// The purposes. Only Measure and Confirm trials are compared.
const (
	// PurposeSetup runs the workload's setup, and has no metrics.
	PurposeSetup   Purpose = "Setup"
	PurposeWarmup  Purpose = "Warmup"
	PurposeMeasure Purpose = "Measure"
	// PurposeSearch tries a proposal of the tuner.
	PurposeSearch Purpose = "Search"
	// PurposeConfirm measures the best settings of a search again, paired with the baseline.
	PurposeConfirm Purpose = "Confirm"
)

// TrialSpec says what runs. It repeats all that results need of the Benchmark, so they outlive it.
type TrialSpec struct {
	// Benchmark is the name of the Benchmark that made this Trial.
	Benchmark string `json:"benchmark"`
	// BenchmarkUID is that Benchmark's UID, which tells it from earlier ones of the same name.
	// +optional
	BenchmarkUID types.UID `json:"benchmarkUID,omitempty"`
	// Revision is a hash of all that affects this variant's results, such as the workload, its values and its profile.
	// When an edit changes the hash, the Trial is labelled superseded and the variant runs again.
	Revision string `json:"revision"`
	// Edition is a hash of the whole Benchmark, its builds and its profiles. stopAfterFailures
	// counts only the failures with the current hash, so any edit or new build starts that count again.
	// +optional
	Edition string `json:"edition,omitempty"`
	// Criteria is a hash of the Benchmark's timeout and the metrics that it requires.
	// A trial that timed out or lacked a metric runs again when the hash changes.
	// +optional
	Criteria string `json:"criteria,omitempty"`
	// Variant is the variant's name, which shows its value on each axis, as in profile=default,streams=4.
	Variant string `json:"variant"`
	// Index is the variant's position among all variants when the Trial was made. Results are sorted by it.
	Index int32 `json:"index"`
	// Scenario shows the variant's values on the axes that are not compared. It is empty if there are none.
	// +optional
	Scenario string `json:"scenario,omitempty"`
	// Baseline is the variant that the others of this scenario are compared with.
	Baseline string `json:"baseline"`
	// Params are the variant's matrix values.
	// +optional
	Params Params `json:"params,omitempty"`
	// Profile is the TuningProfile's name, or "default".
	Profile string `json:"profile"`
	// Build is the variant's build.
	// +optional
	Build string `json:"build,omitempty"`
	// Check is the comparison of two builds that the trial is part of, in a history or a bisection.
	// Each has blocks of its own.
	// +optional
	Check Check `json:"check,omitzero"`
	// Settings are the node settings asked for.
	// +optional
	Settings Settings `json:"settings,omitempty"`
	// Knobs are the tuner's choices, node settings and workload parameters alike. Absent knobs keep their defaults.
	// +optional
	Knobs Settings `json:"knobs,omitempty"`
	// KnobDefaults has the default of each knob, in a Search trial. It is empty text for a knob without one.
	// +optional
	KnobDefaults Settings `json:"knobDefaults,omitempty"`
	// Candidate is set if Knobs are the best values that a search found, which this trial is to confirm.
	// +optional
	Candidate *Candidate `json:"candidate,omitempty"`
	// Node is the node that an everyNode Benchmark pins this trial to.
	// +optional
	Node string `json:"node,omitempty"`
	// Partners are the other nodes that such a trial is pinned to, if it needs several.
	// +optional
	Partners []string `json:"partners,omitempty"`
	// Block numbers the scenario's repetitions from 0. For a Search trial it numbers the tuner's proposals.
	Block int32 `json:"block"`
	// Blocks is how many this variant had been given when the Trial was made, if that is more than the minimum.
	// All of them run before the results are looked at again.
	// +optional
	Blocks int32 `json:"blocks,omitempty"`
	// Attempt numbers, from 0, the Trials with this variant and purpose in this block. A retry or a rerun adds 1.
	Attempt int32 `json:"attempt"`
	// Sequence numbers, from 0, all the Trials of this block in the order in which they were made.
	Sequence int32 `json:"sequence"`
	// Purpose is why the trial runs. Measure and Confirm trials are compared. A Setup or a Warmup is not,
	// a Search trial tries settings that the tuner proposes, and a Confirm trial measures the best of those again.
	Purpose Purpose `json:"purpose"`
	// Group is the placement group, which keeps its nodes from one trial to the next.
	Group string `json:"group"`
	// SetupHold is the ID of the hold under which the block was set up. Under any other, the trial is disturbed.
	// +optional
	SetupHold string `json:"setupHold,omitempty"`
	// AvoidNodes are the nodes on which noise has disturbed this block, or that a pod has ruled out.
	// They are used only if no other is free.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	AvoidNodes []string `json:"avoidNodes,omitempty"`
	// NotBefore delays the start, for the Benchmark's pause.
	// +optional
	NotBefore *metav1.MicroTime `json:"notBefore,omitempty"`
}

// Candidate describes the best settings that a search found, so that results can check and export them.
type Candidate struct {
	// Matter names the knobs that clearly improve the metric, the largest gain first.
	// +optional
	// +kubebuilder:validation:MaxItems=40
	Matter []string `json:"matter,omitempty"`
	// Limits are the bounds on other metrics that these settings must keep.
	// +optional
	// +kubebuilder:validation:MaxItems=8
	Limits []Limit `json:"limits,omitempty"`
	// Node has all the node settings that the trial runs with, including those of the baseline's profile.
	// +optional
	Node NodeTuning `json:"node,omitzero"`
	// Effects has the tuner's estimate for each knob that the search varied, the largest gain first.
	// +optional
	// +kubebuilder:validation:MaxItems=40
	Effects []KnobEffect `json:"effects,omitempty"`
}

// KnobEffect is what the tuner's model expects of one knob, with the others as the candidate has them.
// It rests on the search's runs, and is no paired comparison.
type KnobEffect struct {
	// Knob is the knob's name.
	Knob string `json:"knob"`
	// Value is the candidate's. For a knob that the candidate leaves alone, it is the most promising one that was tried.
	Value Text `json:"value"`
	// Ratio is the metric with Value, divided by that with the knob's default.
	Ratio float64 `json:"ratio"`
	// Low is the lower end of the range to which the model gives a probability of 90 %.
	Low float64 `json:"low"`
	// High is the upper end of that range.
	High float64 `json:"high"`
}

// Outcome is how a trial ended.
// +kubebuilder:validation:Enum=Succeeded;Failed;Disturbed
type Outcome string

// The outcomes.
const (
	OutcomeSucceeded Outcome = "Succeeded"
	// OutcomeFailed has no metrics.
	OutcomeFailed Outcome = "Failed"
	// OutcomeDisturbed may have metrics, which are shown and never counted.
	OutcomeDisturbed Outcome = "Disturbed"
)

// TrialPhase is Waiting, then Running, then the outcome.
// +kubebuilder:validation:Enum=Waiting;Running;Succeeded;Failed;Disturbed
type TrialPhase string

// The phases before the outcome.
const (
	TrialWaiting TrialPhase = "Waiting"
	TrialRunning TrialPhase = "Running"
)

// Why a trial failed.
const (
	ReasonWorkloadFailed  = "WorkloadFailed"
	ReasonWorkloadRefused = "WorkloadRefused"
	ReasonNoSuitableNode  = "NoSuitableNode"
	ReasonServerFailed    = "ServerFailed"
	ReasonTimeout         = "Timeout"
	ReasonSettingFailed   = "SettingFailed"
	ReasonUnmarkedPod     = "UnmarkedPod"
	ReasonNotReserved     = "NotReserved"
	ReasonLogUnavailable  = "LogUnavailable"
	ReasonNoMetrics       = "NoMetrics"
	ReasonThrottled       = "Throttled"
	ReasonEvicted         = "Evicted"
	ReasonRestarted       = "Restarted"
)

// Why a trial was disturbed.
const (
	ReasonNoise         = "Noise"
	ReasonNodeLost      = "NodeLost"
	ReasonInterrupted   = "Interrupted"
	ReasonHoldExpired   = "HoldExpired"
	ReasonLogIncomplete = "LogIncomplete"
	ReasonLogSpoolFull  = "LogSpoolFull"
	ReasonNodesRuledOut = "NodesRuledOut"
)

// Why a trial that has not ended waits.
const (
	ReasonQueued           = "Queued"
	ReasonImagePullBackOff = "ImagePullBackOff"
	ReasonSlowStart        = "SlowStart"
)

// ReasonLogsLeftOut is that of a trial that succeeded while some of its pods went on running.
const ReasonLogsLeftOut = "LogsLeftOut"

// TrialStatus is the record of a run.
type TrialStatus struct {
	// Phase is Waiting, Running or the outcome.
	// +optional
	Phase TrialPhase `json:"phase,omitempty"`
	// Outcome is set once, when the run has ended.
	// +optional
	Outcome Outcome `json:"outcome,omitempty"`
	// Reason says in a word why the trial failed, was disturbed or waits, or that it left out some logs.
	// +optional
	Reason string `json:"reason,omitempty"`
	// Message says the same in a sentence, or what the trial waits for.
	// +optional
	Message string `json:"message,omitempty"`
	// BlockedSince is set while the workload or a pod cannot be created, or a pod fits no node or cannot be set up.
	// The trial fails if that lasts for five minutes, or for its timeout if that is shorter.
	// +optional
	BlockedSince *metav1.Time `json:"blockedSince,omitempty"`
	// Workload is the object that was created for this trial.
	// +optional
	Workload *WorkloadReference `json:"workload,omitempty"`
	// AdmissionTime is when the workload left a queue, if it waited in one.
	// +optional
	AdmissionTime *metav1.Time `json:"admissionTime,omitempty"`
	// StartTime is when the first pod was seen on a node.
	// +optional
	StartTime *metav1.MicroTime `json:"startTime,omitempty"`
	// EndTime is when the outcome was recorded.
	// +optional
	EndTime *metav1.MicroTime `json:"endTime,omitempty"`
	// Hold is the reservation of nodes that the trial ran under. Only trials of the same hold are compared as a pair.
	// +optional
	Hold HoldReference `json:"hold,omitzero"`
	// Parser is the tool whose log was read, or "none" if the metric is the run's duration.
	// +optional
	Parser string `json:"parser,omitempty"`
	// Metrics are the run's results, and then what it used. The first is the one that the Benchmark compares by.
	// +optional
	// +kubebuilder:validation:MaxItems=5000
	Metrics []Metric `json:"metrics,omitempty"`
	// OmittedMetrics names the metrics of which the log had results that did not fit in this status.
	// +optional
	// +kubebuilder:validation:MaxItems=100
	OmittedMetrics []string `json:"omittedMetrics,omitempty"`
	// Nodes says where the trial ran, and under which conditions.
	// +optional
	Nodes []NodeRecord `json:"nodes,omitempty"`
	// RuledOutNodes are the nodes that the trial gave up, because one of its pods could not join the others there.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	RuledOutNodes []string `json:"ruledOutNodes,omitempty"`
	// Containers are the containers that ran, with their images and limits.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	Containers []ContainerRecord `json:"containers,omitempty"`
	// Log is the URL of the archived log.
	// +optional
	Log string `json:"log,omitempty"`
	// ServerLog is the URL of the archived logs of the server's containers, each under a line that names it.
	// +optional
	ServerLog string `json:"serverLog,omitempty"`
	// OtherLogs is the URL of the archived logs of all other containers, such as init containers and sidecars.
	// +optional
	OtherLogs string `json:"otherLogs,omitempty"`
	// Archive says why a log is not in the archive. It is absent once all are there, and if there is no archive.
	// +optional
	Archive *ArchiveStatus `json:"archive,omitempty"`
	// LogTail is the end of the log of a trial that failed, or that is in the first block.
	// +optional
	LogTail string `json:"logTail,omitempty"`
	// ServerLogTail is the end of the server's log in such a trial.
	// +optional
	ServerLogTail string `json:"serverLogTail,omitempty"`
}

// ArchiveState says whether a log may still reach the archive.
// +kubebuilder:validation:Enum=Pending;Delayed;Lost
type ArchiveState string

// The states of a log that is not archived.
const (
	ArchivePending ArchiveState = "Pending"
	ArchiveDelayed ArchiveState = "Delayed"
	ArchiveLost    ArchiveState = "Lost"
)

// ArchiveStatus describes a log that is not in the archive.
type ArchiveStatus struct {
	// State is Pending for the first seconds, Delayed while the archive is slow or fails, and Lost if the log is given up.
	State ArchiveState `json:"state"`
	// Message says why the log is delayed or lost.
	// +optional
	Message string `json:"message,omitempty"`
}

// WorkloadReference names an object in the Trial's namespace.
type WorkloadReference struct {
	// APIVersion is the object's group and version.
	APIVersion string `json:"apiVersion"`
	// Kind is the object's kind. Its name is the Trial's.
	Kind string `json:"kind"`
	// UID tells the object from a later one of the same name.
	UID types.UID `json:"uid"`
}

// HoldReference identifies a Hold after it has ended.
type HoldReference struct {
	// ID is the Hold's ID.
	ID string `json:"id"`
	// Expires is when the Hold would have been ended.
	Expires metav1.Time `json:"expires"`
}

// NodeRecord describes one node as it was during a trial.
type NodeRecord struct {
	// Name is the node's name.
	Name string `json:"name"`
	// Unreserved is true for the machine of a local run. Its noise is the average over all runs, and is not judged.
	// +optional
	Unreserved bool `json:"unreserved,omitempty"`
	// Zone is the node's topology.kubernetes.io/zone label.
	// +optional
	Zone string `json:"zone,omitempty"`
	// InstanceType is the node's node.kubernetes.io/instance-type label.
	// +optional
	InstanceType string `json:"instanceType,omitempty"`
	// Architecture is the node's kubernetes.io/arch label.
	// +optional
	Architecture string `json:"architecture,omitempty"`
	// CPUs is the node's CPU capacity.
	// +optional
	CPUs int32 `json:"cpus,omitempty"`
	// Kernel is the kernel's version.
	// +optional
	Kernel string `json:"kernel,omitempty"`
	// Machine describes the CPU.
	// +optional
	Machine Machine `json:"machine,omitzero"`
	// Settings are the values that were read back after the run.
	// +optional
	Settings Settings `json:"settings,omitempty"`
	// SettingsUnverified is true if settings were asked for, and nothing could tell whether the node took them.
	// +optional
	SettingsUnverified bool `json:"settingsUnverified,omitempty"`
	// SkippedSettings names the optional settings that the node lacks.
	// +optional
	// +kubebuilder:validation:MaxItems=256
	SkippedSettings []string `json:"skippedSettings,omitempty"`
	// SettingWarnings has a sentence for each setting that the kernel rounded, or that does not reach the workload.
	// +optional
	// +kubebuilder:validation:MaxItems=512
	SettingWarnings []string `json:"settingWarnings,omitempty"`
	// CachesDropped is true if the page cache was dropped before the run.
	// +optional
	CachesDropped bool `json:"cachesDropped,omitempty"`
	// Noise was measured during the run. It is absent if the node was not checked for noise.
	// +optional
	Noise *Noise `json:"noise,omitempty"`
	// UsageOmitted counts the pods whose usage did not fit in the node's report. Their roles have no usage metrics.
	// +optional
	UsageOmitted int32 `json:"usageOmitted,omitempty"`
}

// ContainerRecord describes one container of a trial.
type ContainerRecord struct {
	// Name is the container's name.
	Name string `json:"name"`
	// Pod is its pod's name.
	// +optional
	Pod string `json:"pod,omitempty"`
	// Node is where its pod ran.
	Node string `json:"node"`
	// Image is the image as the pod's spec names it.
	Image string `json:"image"`
	// ImageID is the digest that the runtime reported.
	// +optional
	ImageID string `json:"imageID,omitempty"`
	// QOSClass is its pod's class.
	// +optional
	QOSClass corev1.PodQOSClass `json:"qosClass,omitempty"`
	// Limits are its resource limits.
	// +optional
	Limits corev1.ResourceList `json:"limits,omitempty"`
	// Counted is true if its log holds the result.
	// +optional
	Counted bool `json:"counted,omitempty"`
	// Injected is true for a container that the template did not ask for, such as a mesh's proxy.
	// +optional
	Injected bool `json:"injected,omitempty"`
}
