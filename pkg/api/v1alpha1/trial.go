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
// +kubebuilder:validation:Enum=Warmup;Measure;Search;Confirm
type Purpose string

// The purposes. Only Measure and Confirm trials are compared.
const (
	PurposeWarmup  Purpose = "Warmup"
	PurposeMeasure Purpose = "Measure"
	// PurposeSearch tries a proposal of the tuner.
	PurposeSearch Purpose = "Search"
	// PurposeConfirm measures the tuner's candidate afresh.
	PurposeConfirm Purpose = "Confirm"
)

// TrialSpec is all that the results need to know of the Benchmark.
type TrialSpec struct {
	// Benchmark is the name of the Benchmark that made this Trial.
	Benchmark string `json:"benchmark"`
	// BenchmarkUID tells that Benchmark from others that have had its name.
	// +optional
	BenchmarkUID types.UID `json:"benchmarkUID,omitempty"`
	// Revision is a hash of all that decides this variant's numbers.
	Revision string `json:"revision"`
	// Edition is a hash of the whole Benchmark, its builds and its profiles. A Benchmark gives up within one edition only.
	// +optional
	Edition string `json:"edition,omitempty"`
	// Criteria is a hash of the timeout and the metrics asked for. A trial that failed on them runs again when they change.
	// +optional
	Criteria string `json:"criteria,omitempty"`
	// Variant shows the values of all axes, as in profile=default,streams=4.
	Variant string `json:"variant"`
	// Index is the variant's place in the plan when the Trial was made. It orders results.
	Index int32 `json:"index"`
	// Scenario shows the values of the axes that do not compete. It is empty if there are none.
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
	// Settings are the node settings asked for.
	// +optional
	Settings Settings `json:"settings,omitempty"`
	// Knobs are the tuner's choices, node settings and workload parameters alike. Absent knobs keep their defaults.
	// +optional
	Knobs Settings `json:"knobs,omitempty"`
	// Candidate is set if Knobs are the outcome of a search.
	// +optional
	Candidate *Candidate `json:"candidate,omitempty"`
	// Node is the node that an everyNode Benchmark pins this trial to.
	// +optional
	Node string `json:"node,omitempty"`
	// Partners are the other nodes that it is pinned to, if it needs several.
	// +optional
	Partners []string `json:"partners,omitempty"`
	// Block counts the scenario's repetitions from 0. For a Search trial it counts the proposals.
	Block int32 `json:"block"`
	// Attempt counts from 0 the Trials of this variant and purpose in this block.
	Attempt int32 `json:"attempt"`
	// Sequence counts from 0 all the Trials of this block.
	Sequence int32 `json:"sequence"`
	// Purpose is why the trial runs.
	Purpose Purpose `json:"purpose"`
	// Group is the placement group, which keeps its nodes from one trial to the next.
	Group string `json:"group"`
	// NotBefore delays the start, for the Benchmark's pause.
	// +optional
	NotBefore *metav1.MicroTime `json:"notBefore,omitempty"`
}

// Candidate is what the results need to judge and to export the tuner's best guess.
type Candidate struct {
	// Matter names the knobs that surely help, the one that gains most first.
	// +optional
	// +kubebuilder:validation:MaxItems=40
	Matter []string `json:"matter,omitempty"`
	// Limits are the bounds that it must keep.
	// +optional
	// +kubebuilder:validation:MaxItems=8
	Limits []Limit `json:"limits,omitempty"`
	// Node is all that it asks of a node, the baseline's profile included.
	// +optional
	Node NodeTuning `json:"node,omitzero"`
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
)

// Why a trial was disturbed.
const (
	ReasonNoise       = "Noise"
	ReasonNodeLost    = "NodeLost"
	ReasonInterrupted = "Interrupted"
)

// TrialStatus is the record of a run.
type TrialStatus struct {
	// Phase is Waiting, Running or the outcome.
	// +optional
	Phase TrialPhase `json:"phase,omitempty"`
	// Outcome is set once, when the run has ended.
	// +optional
	Outcome Outcome `json:"outcome,omitempty"`
	// Reason says in a word why the trial failed, was disturbed, or is blocked.
	// +optional
	Reason string `json:"reason,omitempty"`
	// Message says the same in a sentence, or what the trial waits for.
	// +optional
	Message string `json:"message,omitempty"`
	// BlockedSince is set while the workload cannot be created, or fits no node. If that lasts, the trial fails.
	// +optional
	BlockedSince *metav1.Time `json:"blockedSince,omitempty"`
	// Workload is the object that was created for this trial.
	// +optional
	Workload *WorkloadReference `json:"workload,omitempty"`
	// StartTime is when the first pod was seen on a node.
	// +optional
	StartTime *metav1.MicroTime `json:"startTime,omitempty"`
	// EndTime is when the outcome was recorded.
	// +optional
	EndTime *metav1.MicroTime `json:"endTime,omitempty"`
	// Hold is the reservation that the trial ran under. Trials are paired only within one.
	// +optional
	Hold HoldReference `json:"hold,omitzero"`
	// Parser is the tool whose log was read, or "none" if the metric is the run's duration.
	// +optional
	Parser string `json:"parser,omitempty"`
	// Metrics are the run's numbers. The first is the one that the Benchmark compares by.
	// +optional
	// +kubebuilder:validation:MaxItems=128
	Metrics []Metric `json:"metrics,omitempty"`
	// Nodes says where the trial ran, and under which conditions.
	// +optional
	Nodes []NodeRecord `json:"nodes,omitempty"`
	// Containers says what ran.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	Containers []ContainerRecord `json:"containers,omitempty"`
	// Log is the URL of the archived log.
	// +optional
	Log string `json:"log,omitempty"`
	// LogTail is the end of a failed trial's log.
	// +optional
	LogTail string `json:"logTail,omitempty"`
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

// NodeRecord is the provenance of a number on one node.
type NodeRecord struct {
	// Name is the node's name.
	Name string `json:"name"`
	// Kernel is the kernel's version.
	// +optional
	Kernel string `json:"kernel,omitempty"`
	// Machine describes the CPU.
	// +optional
	Machine Machine `json:"machine,omitzero"`
	// Settings are the values that were read back after the run.
	// +optional
	Settings Settings `json:"settings,omitempty"`
	// CachesDropped is true if the page cache was dropped before the run.
	// +optional
	CachesDropped bool `json:"cachesDropped,omitempty"`
	// Noise was measured during the run. It is absent if the node was not checked for noise.
	// +optional
	Noise *Noise `json:"noise,omitempty"`
}

// ContainerRecord is the provenance of one container.
type ContainerRecord struct {
	// Name is the container's name.
	Name string `json:"name"`
	// Pod is its pod's name.
	// +optional
	Pod string `json:"pod,omitempty"`
	// Node is where its pod ran.
	Node string `json:"node"`
	// Image is as the pod named it.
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
