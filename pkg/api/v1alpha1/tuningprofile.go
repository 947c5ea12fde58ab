package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TuningProfile is a named set of node settings that any user may run under.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=quietbench
// +kubebuilder:printcolumn:name=Description,type=string,JSONPath=`.spec.description`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="!(self.metadata.name in ['default', 'auto-tuned'])",message="the names default and auto-tuned are reserved"
type TuningProfile struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec has the settings, and the nodes that can take them.
	Spec TuningProfileSpec `json:"spec"`
}

// TuningProfileList is a list of TuningProfiles.
// +kubebuilder:object:root=true
type TuningProfileList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []TuningProfile `json:"items"`
}

// TuningProfileSpec has the settings, and the nodes that can take them.
type TuningProfileSpec struct {
	// Description says what the profile is for.
	// +optional
	Description string `json:"description,omitempty"`

	NodeTuning `json:",inline"`

	// NodeSelectorTerms limit the profile to some nodes. They must hold as well as the placement's.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	NodeSelectorTerms []corev1.NodeSelectorTerm `json:"nodeSelectorTerms,omitempty"`
}

// NodeTuning is what a back end does to a node for a run.
type NodeTuning struct {
	// Settings maps a name to a value. Names are sysctl.NAME, sysfs./sys/PATH,
	// vm.transparent_hugepages, vm.transparent_hugepage.defrag, cpu.governor,
	// cpu.energy_performance_preference, cpu.energy_perf_bias, cpu.min_perf_pct,
	// cpu.max_perf_pct, cpu.no_turbo and cpu.boost.
	// +optional
	Settings Settings `json:"settings,omitempty"`
	// Optional names those of the settings that are skipped on a node that lacks them. The results say
	// which were skipped. Any other setting that is missing fails the trial.
	// +optional
	// +kubebuilder:validation:MaxItems=256
	Optional []string `json:"optional,omitempty"`
	// TunedProfile names an existing TuneD profile to start from. It needs the Node Tuning Operator.
	// +optional
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][A-Za-z0-9._-]{0,252}$`
	TunedProfile string `json:"tunedProfile,omitempty"`
	// DropCaches empties the page cache before each trial.
	// +optional
	DropCaches bool `json:"dropCaches,omitempty"`

	Exceptions `json:",inline"`
}

// Exceptions let an administrator allow settings that are otherwise refused.
type Exceptions struct {
	// AllowDangerous names settings to accept although they can cut a node off, run a program or not be undone.
	// +optional
	// +kubebuilder:validation:MaxItems=256
	AllowDangerous []string `json:"allowDangerous,omitempty"`
	// UnsafePodSysctls is true if the kubelets allow these settings in pods (--allowed-unsafe-sysctls).
	// Without it, a pod with its own network can get only the sysctls that Kubernetes calls safe.
	// +optional
	UnsafePodSysctls bool `json:"unsafePodSysctls,omitempty"`
}

// Settings maps the name of a setting or a knob to its value.
// +kubebuilder:validation:MaxProperties=256
type Settings map[string]Text
