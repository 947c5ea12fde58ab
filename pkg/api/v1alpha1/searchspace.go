package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// SearchSpace lists the node settings that the tuner may try, and their ranges.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=quietbench
// +kubebuilder:printcolumn:name=Description,type=string,JSONPath=`.spec.description`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type SearchSpace struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec has the knobs.
	Spec SearchSpaceSpec `json:"spec"`
}

// SearchSpaceList is a list of SearchSpaces.
// +kubebuilder:object:root=true
type SearchSpaceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SearchSpace `json:"items"`
}

// SearchSpaceSpec has the knobs.
type SearchSpaceSpec struct {
	// Description says what the space is for.
	// +optional
	Description string `json:"description,omitempty"`
	// Knobs are named like the settings of a TuningProfile.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=40
	Knobs []Knob `json:"knobs"`
	// Constraints are CEL expressions over the knobs, such as knobs["sysctl.vm.dirty_ratio"] <= 40.
	// Settings that make one false are never tried.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=512
	Constraints []string `json:"constraints,omitempty"`

	Exceptions `json:",inline"`
}

// Knob is a number in a range, or one of a list of values. Numbers may be quoted,
// and may be sizes such as 64Ki or times such as 5ms.
type Knob struct {
	// Name is the setting's or the parameter's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Min is the lowest value.
	// +optional
	Min Text `json:"min,omitempty"`
	// Max is the highest value.
	// +optional
	Max Text `json:"max,omitempty"`
	// Step puts the values on the grid min + k × step. Without it they are
	// integers if min and max are, and otherwise any number.
	// +optional
	Step Text `json:"step,omitempty"`
	// Scale is Log for a knob whose ratios matter more than its differences.
	// +optional
	Scale Scale `json:"scale,omitempty"`
	// Values are the choices of a knob that is not a range.
	// +optional
	// +kubebuilder:validation:MaxItems=256
	Values []Text `json:"values,omitempty"`
	// Default is the value in effect when the tuner does not set the knob. Without a default,
	// not setting the knob is one more choice for the tuner.
	// +optional
	Default Text `json:"default,omitempty"`
	// When is a CEL expression over other knobs, such as knobs.gc == "g1". Unless it is true, this knob is not set.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	When string `json:"when,omitempty"`
}

// Scale is how a numeric knob is searched.
// +kubebuilder:validation:Enum=Linear;Log
type Scale string

// The scales.
const (
	ScaleLinear Scale = "Linear"
	ScaleLog    Scale = "Log"
)
