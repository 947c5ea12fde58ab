package v1alpha1

// Bisect searches a Benchmark's builds, oldest first, for the one that made a result worse.
type Bisect struct {
	// Budget is the most runs to make. Setups and warm-ups do not count. The default is 200.
	// +optional
	// +kubebuilder:validation:Minimum=12
	// +kubebuilder:validation:Maximum=2000
	Budget int32 `json:"budget,omitempty"`
}

// BisectStatus is how far a bisection has come, and in the end what it found.
type BisectStatus struct {
	// Culprit is the build that fresh pairs have shown to be worse than Previous.
	// +optional
	Culprit string `json:"culprit,omitempty"`
	// Previous is the last build before the culprit or the suspects.
	// +optional
	Previous string `json:"previous,omitempty"`
	// Suspects are the builds that may have made the change, oldest first. They are empty if the ends do not differ.
	// +optional
	// +kubebuilder:validation:MaxItems=1000
	Suspects []string `json:"suspects,omitempty"`
	// Skipped are the builds that did not run.
	// +optional
	// +kubebuilder:validation:MaxItems=1000
	Skipped []string `json:"skipped,omitempty"`
	// Change compares the last suspect with Previous if fresh pairs have confirmed that, and otherwise the two ends.
	// +optional
	Change *Change `json:"change,omitempty"`
	// Runs counts those made so far.
	Runs int32 `json:"runs"`
	// Message says what is being compared or, in the end, what was found.
	Message string `json:"message"`
}

// Check is one comparison of two builds. A history or a bisection is made of these, one after another.
type Check struct {
	// Number is the build's number in a history. In a bisection it counts the checks from 1.
	Number int32 `json:"number"`
	// Stage says what the comparison is for.
	Stage Stage `json:"stage"`
	// Build is the later build.
	Build string `json:"build"`
	// Reference is the earlier build. It is empty if Build runs alone.
	// +optional
	Reference string `json:"reference,omitempty"`
}

// Stage says what a Check is for.
// +kubebuilder:validation:Enum=Screen;Confirm;ScreenCreep;ConfirmCreep;Probe
type Stage string

// The stages.
const (
	// StageScreen pairs a new build with its reference, or the two ends of a bisection.
	StageScreen Stage = "Screen"
	// StageConfirm measures a suspected step again.
	StageConfirm Stage = "Confirm"
	// StageScreenCreep pairs a new build with the anchor.
	StageScreenCreep Stage = "ScreenCreep"
	// StageConfirmCreep measures suspected creep again.
	StageConfirmCreep Stage = "ConfirmCreep"
	// StageProbe is one pair, which tells a bisection where to look next.
	StageProbe Stage = "Probe"
)
