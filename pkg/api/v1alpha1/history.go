package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// History makes a Benchmark's builds a sequence without end.
type History struct {
	// Keep is the number of builds whose Trials are kept. The default is 20.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=200
	Keep int32 `json:"keep,omitempty"`
}

// ReasonStep is that of the Event which announces a Step.
const ReasonStep = "Step"

// HistoryStatus is what is known of a sequence of builds. It outlives their Trials.
type HistoryStatus struct {
	// Builds sums up the last 200 builds that have been measured, oldest first.
	// +optional
	// +kubebuilder:validation:MaxItems=200
	Builds []BuildSummary `json:"builds,omitempty"`
	// Steps are the last 100 confirmed changes, oldest first.
	// +optional
	// +kubebuilder:validation:MaxItems=100
	Steps []Step `json:"steps,omitempty"`
	// OmittedSteps counts the steps that have made room for later ones.
	// +optional
	OmittedSteps int32 `json:"omittedSteps,omitempty"`
	// Forgotten has a hash of the name of each build that has left Builds, so that it does not run again.
	// +optional
	// +kubebuilder:validation:MaxItems=2000
	Forgotten []string `json:"forgotten,omitempty"`
}

// Build is a build as a Benchmark lists it.
type Build struct {
	// Name is the entry in spec.builds or status.builds.
	Name string `json:"name"`
	// Value is the entry in spec.buildValues, if there is one.
	// +optional
	Value string `json:"value,omitempty"`
}

// BuildSummary is what the runs of one build have shown.
type BuildSummary struct {
	Build `json:",inline"`
	// Number counts the history's builds from 1.
	Number int32 `json:"number"`
	// Time is when its last trial ended.
	// +optional
	Time *metav1.Time `json:"time,omitempty"`
	// Failure says why the build gave no number. Such a build is never a reference.
	// +optional
	Failure string `json:"failure,omitempty"`
	// Reference is the earlier build that it was paired with. It is empty if none would run.
	// +optional
	Reference string `json:"reference,omitempty"`
	// Anchor is the build against which later ones are checked for creep: the first since the last step.
	// +optional
	Anchor Build `json:"anchor,omitzero"`
	// Gone names the earlier builds that were wanted as a reference, and no longer ran.
	// +optional
	// +kubebuilder:validation:MaxItems=8
	Gone []string `json:"gone,omitempty"`
	// Changes compares the build with its reference in the first 4 results. Steps are looked for in all.
	// +optional
	// +kubebuilder:validation:MaxItems=4
	Changes []Change `json:"changes,omitempty"`
	// OmittedSteps counts the build's steps beyond the 20 largest, which alone are listed.
	// +optional
	OmittedSteps int32 `json:"omittedSteps,omitempty"`
	// Archive is the URL of the build's saved results. They are archived once a later build has been measured.
	// +optional
	Archive string `json:"archive,omitempty"`
}

// Change is one result of a build, divided by that of an earlier build.
type Change struct {
	// Scenario is the scenario's name, or empty.
	Scenario string `json:"scenario"`
	// Metric is the metric's name.
	Metric string `json:"metric"`
	// Labels tell the result from others of that metric.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// Ratio is null for a change from zero.
	// +optional
	// +nullable
	Ratio *float64 `json:"ratio"`
	// Low is the lower end of the ratio's confidence interval, or null.
	// +optional
	// +nullable
	Low *float64 `json:"low"`
	// High is its upper end, or null.
	// +optional
	// +nullable
	High *float64 `json:"high"`
	// Verdict is better, worse or unclear.
	Verdict string `json:"verdict"`
}

// Step is a lasting change of one result.
type Step struct {
	// Build is the first build that has the change.
	Build string `json:"build"`
	// Previous is the build that it is compared with.
	Previous string `json:"previous"`

	Change `json:",inline"`

	// Creep is true if the change has built up over the builds since Previous, and is not Build's alone.
	// +optional
	Creep bool `json:"creep,omitempty"`
	// Untested counts the builds between the two that did not run. The change may be theirs.
	// +optional
	Untested int32 `json:"untested,omitempty"`
	// Time is when Build was measured.
	// +optional
	Time *metav1.Time `json:"time,omitempty"`
}
