package v1alpha1

// Goal is a number that is computed for each run.
type Goal struct {
	// Formula is a CEL expression over metrics, in base units, and knobs, such as metrics.throughput / knobs.cores.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	Formula string `json:"formula"`
	// Better says which way is an improvement.
	Better Direction `json:"better"`
}

// EarlierSearch is the runs of another search. They guide the tuner, and never count as evidence of a gain.
type EarlierSearch struct {
	// Metric names what the values are, with its labels. It is empty if that is not known.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Metric string `json:"metric,omitempty"`
	// Better says which way was an improvement.
	Better Direction `json:"better"`
	// Runs are oldest first.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=200
	Runs []EarlierRun `json:"runs"`
}

// EarlierRun is one run of an earlier search.
type EarlierRun struct {
	// Knobs has each knob whose value is known, also if that was its default.
	// +optional
	// +kubebuilder:validation:MaxProperties=40
	Knobs Settings `json:"knobs,omitempty"`
	// Value is the measurement. It is absent if the run failed.
	// +optional
	Value *float64 `json:"value,omitempty"`
	// Node is where it ran.
	// +optional
	Node string `json:"node,omitempty"`
}
