package v1alpha1

import corev1 "k8s.io/api/core/v1"

// Placement says which nodes a benchmark pod accepts, and what it needs of
// them. It is a Benchmark's spec.placement and a pod's placement annotation.
type Placement struct {
	// NodeSelectorTerms are ORed, and the requirements of a term are ANDed.
	// No terms means any pool node. matchFields takes any field of the Node by
	// its JSON path, and Gt and Lt compare integers, quantities and versions.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	NodeSelectorTerms []corev1.NodeSelectorTerm `json:"nodeSelectorTerms,omitempty"`
	// AvoidNodes names nodes to use only if no other is free. Other zones than theirs are tried first.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	AvoidNodes []string `json:"avoidNodes,omitempty"`
	// Utilization says how busy a node may be. By default a node is refused
	// when more than 50% of its CPU is requested.
	// +optional
	Utilization *Utilization `json:"utilization,omitempty"`
	// Profile names the TuningProfile to apply before the pod is bound.
	// +optional
	Profile string `json:"profile,omitempty"`
	// SearchSpace names the SearchSpace that allows Settings.
	// +optional
	SearchSpace string `json:"searchSpace,omitempty"`
	// Settings are node settings to apply. Each must be a knob of the SearchSpace, with a value that it allows.
	// +optional
	Settings Settings `json:"settings,omitempty"`
	// TunesMachine says that some run of the group changes a setting of the whole machine. Nodes that share a
	// kernel with the group's, as in kind, are then left unused meanwhile. The planner sets it.
	// +optional
	TunesMachine bool `json:"tunesMachine,omitempty"`
	// Group makes the pods of a namespace that name the same group share their nodes.
	// A pod without a group gets a node to itself.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Group string `json:"group,omitempty"`
	// Nodes is how many nodes the group needs. It gets all or none. The default is 1.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1024
	Nodes int32 `json:"nodes,omitempty"`
	// AnyZone lets the group's nodes be in different zones. By default they have the same
	// value of the label topology.kubernetes.io/zone, or all lack it.
	// +optional
	AnyZone bool `json:"anyZone,omitempty"`
}

// Utilization sorts nodes into classes by percent of allocatable in use.
type Utilization struct {
	// Source says how usage is measured: by the pods' Requests (the default), or by the
	// load that the Metrics API or Prometheus reports.
	// +optional
	Source UsageSource `json:"source,omitempty"`
	// Low makes a node Quiet when it is at or below the percentage in every resource listed.
	// +optional
	Low Percentages `json:"low,omitempty"`
	// High makes a node Busy when it is above the percentage in any resource listed.
	// +optional
	High Percentages `json:"high,omitempty"`
	// Deviation makes Low and High relative: percentage points below and above the pool's mean.
	// +optional
	Deviation bool `json:"deviation,omitempty"`
	// Require is the busiest class of node to accept. The default is Moderate: a node that is neither Quiet nor Busy.
	// +optional
	// +kubebuilder:validation:Enum=Quiet;Moderate
	Require UsageClass `json:"require,omitempty"`
}

// Percentages maps a resource (cpu, memory, pods or an extended one) to a percent of allocatable.
type Percentages map[corev1.ResourceName]float64

// UsageSource is where a node's usage comes from.
// +kubebuilder:validation:Enum=Requests;Metrics;Prometheus
type UsageSource string

// The sources of usage.
const (
	SourceRequests   UsageSource = "Requests"
	SourceMetrics    UsageSource = "Metrics"
	SourcePrometheus UsageSource = "Prometheus"
)

// UsageClass is how busy a node is.
type UsageClass string

// The classes. A node whose usage is missing or stale is Unknown, and is refused.
const (
	ClassQuiet    UsageClass = "Quiet"
	ClassModerate UsageClass = "Moderate"
	ClassBusy     UsageClass = "Busy"
	ClassUnknown  UsageClass = "Unknown"
)
