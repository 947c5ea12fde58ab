package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// BenchNode says who holds the pool node of the same name, and how it is tuned.
// A node without one is free. The extender writes the spec, by compare-and-swap,
// and the node's tuning back end (the agent, or the bridge to the Node Tuning
// Operator) writes the status.
//
// The extender sets spec.hold and spec.run. For each new run ID the back end
// restores the node, applies the settings, reads them back, waits until the
// node is idle, and reports Ready; only then is a pod bound. When the workload
// has ended the planner sets spec.run.ended, and the back end answers Closed,
// with a second read-back and the noise. When spec.run is removed the back end
// restores the node and removes status.run; only then is the taint lifted.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=quietbench
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Namespace,type=string,JSONPath=`.spec.hold.namespace`
// +kubebuilder:printcolumn:name=Group,type=string,JSONPath=`.spec.hold.group`
// +kubebuilder:printcolumn:name=Profile,type=string,JSONPath=`.status.activeProfile`
// +kubebuilder:printcolumn:name=Run,type=string,JSONPath=`.status.run.phase`
// +kubebuilder:printcolumn:name=Quiet,type=string,JSONPath=`.status.conditions[?(@.type=="Quiet")].status`
// +kubebuilder:printcolumn:name=Restored,type=string,JSONPath=`.status.conditions[?(@.type=="Restored")].status`
// +kubebuilder:printcolumn:name=Backend,type=string,JSONPath=`.status.backend`
type BenchNode struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the hold and the wanted settings.
	// +optional
	Spec BenchNodeSpec `json:"spec"`
	// Status is what the tuning back end has done and measured.
	// +optional
	Status BenchNodeStatus `json:"status,omitzero"`
}

// BenchNodeList is a list of BenchNodes.
// +kubebuilder:object:root=true
type BenchNodeList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []BenchNode `json:"items"`
}

// BenchNodeSpec is empty for a free node.
// +kubebuilder:validation:XValidation:rule="!has(self.run) || has(self.hold)",message="a run needs a hold"
type BenchNodeSpec struct {
	// Hold reserves the node for one group of pods.
	// +optional
	Hold *Hold `json:"hold,omitempty"`
	// Run has the settings for the current trial. Without it the node has its original settings.
	// +optional
	Run *Run `json:"run,omitempty"`
	// Next reserves a node that was just freed, for a short time, for the group whose turn it is.
	// +optional
	Next *Turn `json:"next,omitempty"`
}

// Hold is a group's exclusive use of a node.
type Hold struct {
	// ID is new for each reservation, and the same on all of its nodes.
	ID string `json:"id"`
	// Namespace is the group's namespace.
	Namespace string `json:"namespace"`
	// Group is the placement's group, or the UID of a pod that has none.
	Group string `json:"group"`
	// Pool is the node's pool when the hold was taken.
	Pool string `json:"pool"`
	// Nodes is how many nodes the reservation has.
	Nodes int32 `json:"nodes"`
	// Pods may be bound to this node. A later pod of the same role replaces one that has ended.
	// +optional
	Pods []HeldPod `json:"pods,omitempty"`
	// Since is when the hold was taken.
	Since metav1.Time `json:"since"`
	// Expires is when the group's pods are ended. The back end then restores the node without being asked.
	Expires metav1.Time `json:"expires"`
	// Tuned is set once a run has asked for settings. The hold then ends only after
	// the back end has reported that the node is restored.
	// +optional
	Tuned bool `json:"tuned,omitempty"`
	// TunesMachine is set if some run may change a setting of the whole machine.
	// No other node with the same kernel is held meanwhile.
	// +optional
	TunesMachine bool `json:"tunesMachine,omitempty"`
	// Releasing is set when the hold starts to end. No pod is added or bound after that.
	// +optional
	Releasing bool `json:"releasing,omitempty"`
}

// HeldPod is a pod named in a hold.
type HeldPod struct {
	// Name is the pod's name.
	Name string `json:"name"`
	// UID is the pod's UID.
	UID types.UID `json:"uid"`
	// Role identifies the pod within its group, such as the server or a worker. A role keeps its node.
	// +optional
	Role string `json:"role,omitempty"`
}

// Turn nominates a waiting group for a free node, so that no other group takes it first.
type Turn struct {
	// Namespace is the group's namespace.
	Namespace string `json:"namespace"`
	// Group is the group's name.
	Group string `json:"group"`
	// Until is when other groups may take the node again.
	Until metav1.MicroTime `json:"until"`
}

// Run is one trial's use of a held node.
type Run struct {
	// ID is new for each run. For a planned trial it is the Trial's UID.
	ID string `json:"id"`
	// Profile is the name of the TuningProfile that the settings came from, if any.
	// +optional
	Profile string `json:"profile,omitempty"`

	NodeTuning `json:",inline"`

	// PodSettings names the settings that belong to a network or IPC namespace, and that this node's pods set
	// in namespaces of their own. The back end leaves the node's values alone, since any new pod would copy them.
	// +optional
	// +kubebuilder:validation:MaxItems=256
	PodSettings []string `json:"podSettings,omitempty"`
	// Ended is set when the workload has ended. The back end then reads the settings back and reports the noise.
	// +optional
	Ended bool `json:"ended,omitempty"`
}

// Backend is what tunes a node.
// +kubebuilder:validation:Enum=Agent;NodeTuningOperator
type Backend string

// The back ends.
const (
	BackendAgent              Backend = "Agent"
	BackendNodeTuningOperator Backend = "NodeTuningOperator"
)

// The conditions of a BenchNode.
const (
	// ConditionQuiet is false while the back end measures noise on a node where
	// no benchmark pod runs. It is absent until something has been measured.
	ConditionQuiet = "Quiet"
	// ConditionRestored is true when no setting differs from how it was found.
	// While a restore fails it is false with the reason RestoreFailed.
	ConditionRestored = "Restored"
	// ReasonRestoreFailed keeps the node held and tainted.
	ReasonRestoreFailed = "RestoreFailed"
)

// BenchNodeStatus is written by the tuning back end, which also creates a missing BenchNode.
type BenchNodeStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Backend is what tunes this node. It is empty if nothing ever has.
	// +optional
	Backend Backend `json:"backend,omitempty"`
	// Heartbeat is renewed every minute. After three minutes without one, the back end counts as absent.
	// +optional
	Heartbeat *metav1.Time `json:"heartbeat,omitempty"`
	// BootID identifies the boot during which this status was written, as in the Node's status.nodeInfo.
	// +optional
	BootID string `json:"bootID,omitempty"`
	// ActiveProfile is the TuningProfile or TuneD profile that is now in effect.
	// +optional
	ActiveProfile string `json:"activeProfile,omitempty"`
	// Machine describes the CPU, with the run's settings applied.
	// +optional
	Machine Machine `json:"machine,omitzero"`
	// Run is the progress of spec.run. It is removed only once the node is restored.
	// +optional
	Run *RunStatus `json:"run,omitempty"`
	// Conditions are Quiet and Restored.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// RunPhase is how far a run has come on its node.
// +kubebuilder:validation:Enum=Preparing;Noisy;Ready;Failed;Interrupted;Closed
type RunPhase string

// The phases of a run. Failed, Interrupted and Closed are final for its ID.
const (
	// RunPreparing is applying the settings, or waiting for the first idle measurement.
	RunPreparing RunPhase = "Preparing"
	// RunNoisy has its settings and has failed an idle check. The back end keeps measuring.
	RunNoisy RunPhase = "Noisy"
	// RunReady has settings that read back as asked, on a node that was measured idle.
	RunReady RunPhase = "Ready"
	// RunFailed could not apply a setting, which the message names. The node has its original settings.
	RunFailed RunPhase = "Failed"
	// RunInterrupted was Ready and then lost its settings or its measurements:
	// the back end restarted, the node rebooted, a setting drifted or the hold expired.
	RunInterrupted RunPhase = "Interrupted"
	// RunClosed has the settings as read back after the run, and the noise during it.
	RunClosed RunPhase = "Closed"
)

// RunStatus is the back end's report on a run.
type RunStatus struct {
	// ID is the run's ID.
	ID string `json:"id"`
	// Phase is how far the run has come.
	Phase RunPhase `json:"phase"`
	// Message explains Noisy, Failed and Interrupted.
	// +optional
	Message string `json:"message,omitempty"`
	// Settings are the values that were last read from the node.
	// +optional
	Settings Settings `json:"settings,omitempty"`
	// SettingsUnverified is true if the back end asked for settings, and cannot tell whether the node took them.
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
	// CachesDropped is true if the page cache was dropped.
	// +optional
	CachesDropped bool `json:"cachesDropped,omitempty"`
	// Noise is that of the idle check before the run, and once the phase is Closed, that of the run itself.
	// It is absent if the back end cannot measure.
	// +optional
	Noise *Noise `json:"noise,omitempty"`
	// Disturbances says why a Closed run must not count: noise over a limit,
	// another pod on the node, or a setting that changed.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	Disturbances []string `json:"disturbances,omitempty"`
	// Containers says when the containers of a Closed run started and ended. A pod's status has only whole seconds.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	Containers []ContainerTimes `json:"containers,omitempty"`
	// Usage is what the pods of a Closed run used.
	// +optional
	// +kubebuilder:validation:MaxItems=256
	Usage []PodUsage `json:"usage,omitempty"`
	// UsageOmitted counts the pods that did not fit in Usage.
	// +optional
	UsageOmitted int32 `json:"usageOmitted,omitempty"`
}

// PodUsage is what one pod used. It lacks what the kernel does not give, and what could not be told closely.
type PodUsage struct {
	// UID is the pod's.
	UID types.UID `json:"uid"`
	// Used is what belongs to the pod as a whole, such as its network traffic.
	// +optional
	Used []Amount `json:"used,omitempty"`
	// Containers are those that were seen. The pod's sandbox may be among them.
	// +optional
	Containers []ContainerUsage `json:"containers,omitempty"`
}

// ContainerUsage is what one container used.
type ContainerUsage struct {
	// ID is the container's ID, without the runtime's prefix.
	ID string `json:"id"`
	// Used has an amount for each resource that was measured.
	// +optional
	Used []Amount `json:"used,omitempty"`
}

// ContainerTimes is when a container's cgroup appeared on its node, and when it went.
type ContainerTimes struct {
	// ID is the container's ID, without the runtime's prefix.
	ID string `json:"id"`
	// Start is when the cgroup appeared.
	Start metav1.MicroTime `json:"start"`
	// End is when it went.
	End metav1.MicroTime `json:"end"`
	// Resolution is the most by which the time from Start to End can be wrong, in seconds.
	Resolution float64 `json:"resolution"`
}

// Machine is what the Node object does not say about the CPU.
type Machine struct {
	// CPUModel is the processor's name.
	// +optional
	CPUModel string `json:"cpuModel,omitempty"`
	// Governor is the CPU frequency governor, if the node has one.
	// +optional
	Governor string `json:"governor,omitempty"`
}

// Noise is measured interference with a benchmark, which pods' resource requests do not show.
type Noise struct {
	// ForeignCPUPercent is CPU time not used by the holder's pods, in percent of the node's CPUs.
	ForeignCPUPercent float64 `json:"foreignCPUPercent"`
	// ForeignCores is the same CPU time, in cores.
	// +optional
	ForeignCores float64 `json:"foreignCores,omitempty"`
	// IdleCores is the node's idle level: the part of ForeignCores that it uses when nothing happens.
	// +optional
	IdleCores float64 `json:"idleCores,omitempty"`
	// HelperCores is CPU time outside the holder's pods that was taken for work on their behalf, such as
	// copying their logs. It is not part of ForeignCores.
	// +optional
	HelperCores float64 `json:"helperCores,omitempty"`
	// OutsideCores is CPU time used on the same machine outside a node that is a container. It is not judged.
	// +optional
	OutsideCores float64 `json:"outsideCores,omitempty"`
	// ForeignIOPS is disk operations a second that were not the holder's. One counts once for each 64 KiB.
	// +optional
	ForeignIOPS float64 `json:"foreignIOPS,omitempty"`
	// StealPercent is CPU time that the hypervisor gave to others.
	StealPercent float64 `json:"stealPercent"`
	// CPUPressurePercent is the share of time in which some task waited for a CPU.
	CPUPressurePercent float64 `json:"cpuPressurePercent"`
	// MemoryPressurePercent is the share of time in which some task waited for memory.
	MemoryPressurePercent float64 `json:"memoryPressurePercent"`
	// IOPressurePercent is the share of time in which some task waited for I/O.
	IOPressurePercent float64 `json:"ioPressurePercent"`
	// PressureUnknown is true if the kernel does not report pressure. The three percentages then mean nothing.
	// +optional
	PressureUnknown bool `json:"pressureUnknown,omitempty"`
	// ThrottledPercent is the share of scheduling periods in which the holder's pods hit their CPU limit.
	ThrottledPercent float64 `json:"throttledPercent"`
	// CPUSet lists the CPUs that the holder's pods could use.
	// +optional
	CPUSet string `json:"cpuSet,omitempty"`
}
