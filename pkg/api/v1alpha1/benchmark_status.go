package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// BenchmarkPhase sums up a Benchmark's conditions in a word.
// +kubebuilder:validation:Enum=Blocked;Running;Suspended;Succeeded;Failed
type BenchmarkPhase string

// The phases of a Benchmark. An edit can take it out of any of them.
const (
	// BenchmarkBlocked waits for what its message names: a profile, a kind, a matching node, or a fix to its spec.
	BenchmarkBlocked   BenchmarkPhase = "Blocked"
	BenchmarkRunning   BenchmarkPhase = "Running"
	BenchmarkSuspended BenchmarkPhase = "Suspended"
	// BenchmarkSucceeded has run every block, and has a result for every variant.
	BenchmarkSucceeded BenchmarkPhase = "Succeeded"
	// BenchmarkFailed stopped early, was cancelled, passed its deadline, or has a variant without a result.
	BenchmarkFailed BenchmarkPhase = "Failed"
)

// The conditions of a Benchmark.
const (
	// ConditionAccepted is true when the spec is valid and all that it names exists.
	ConditionAccepted = "Accepted"
	// ConditionFinished is true when no trial is left to run.
	ConditionFinished = "Finished"
)

// Reasons in a Benchmark's conditions and Events.
const (
	ReasonValid          = "Valid"
	ReasonInvalidSpec    = "InvalidSpec"
	ReasonMissingInput   = "MissingInput"
	ReasonMissingKind    = "MissingKind"
	ReasonNoNodes        = "NoNodes"
	ReasonStoppedEarly   = "StoppedEarly"
	ReasonMissingResults = "MissingResults"
	ReasonCompleted      = "Completed"
	ReasonCancelled      = "Cancelled"
	// ReasonDeadlineExceeded is also that of a Trial whose workload passed its own activeDeadlineSeconds.
	ReasonDeadlineExceeded = "DeadlineExceeded"
)

// BenchmarkStatus shows a Benchmark's progress. Its size is bounded, however many Trials there are.
type BenchmarkStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// StartTime is when the Benchmark was created, was last edited, or went on after it had finished.
	// The deadline counts from it.
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`
	// Phase sums up the conditions.
	// +optional
	Phase BenchmarkPhase `json:"phase,omitempty"`
	// Message says what the Benchmark waits for, or why it failed.
	// +optional
	Message string `json:"message,omitempty"`
	// Progress is finished trials out of those now expected, as in 12/40.
	// +optional
	Progress string `json:"progress,omitempty"`
	// Trials counts the Trials by state. It leaves out those that an edit of the Benchmark has superseded.
	// +optional
	Trials TrialCounts `json:"trials,omitzero"`
	// Builds are the images that the BuildConfigs have produced. They stay when their Builds are pruned.
	// With spec.history, they stay only until they have been measured.
	// +optional
	// +kubebuilder:validation:MaxItems=100
	Builds []string `json:"builds,omitempty"`
	// Warnings are possible mistakes in the spec that do not stop it from running.
	// +optional
	// +kubebuilder:validation:MaxItems=10
	Warnings []string `json:"warnings,omitempty"`
	// LeftOutNodes match the placement of an everyNode Benchmark, and cannot run its workload or have not
	// finished a trial yet.
	// +optional
	LeftOutNodes []string `json:"leftOutNodes,omitempty"`
	// Tuning has the outcome of the search in each of the first 8 scenarios. `quietbench results` shows them all.
	// +optional
	// +kubebuilder:validation:MaxItems=8
	Tuning []TuningOutcome `json:"tuning,omitempty"`
	// History has the builds that spec.history has measured, and the steps among them.
	// +optional
	History *HistoryStatus `json:"history,omitempty"`
	// Bisect has the suspects of spec.bisect, and in the end the culprit.
	// +optional
	Bisect *BisectStatus `json:"bisect,omitempty"`
	// Conditions are Accepted and Finished.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// TrialCounts counts Trials by state.
type TrialCounts struct {
	// Expected is the total as far as it is known. It grows with retries, and while the precision is not reached.
	Expected int32 `json:"expected"`
	// Active trials are waiting for a node or running.
	Active int32 `json:"active"`
	// Succeeded trials have metrics that count.
	Succeeded int32 `json:"succeeded"`
	// Failed trials have no metrics.
	Failed int32 `json:"failed"`
	// Disturbed trials met noise or lost their node, and are left out of the results.
	Disturbed int32 `json:"disturbed"`
}

// Finished is the number of Trials that have an outcome.
func (c TrialCounts) Finished() int32 { return c.Succeeded + c.Failed + c.Disturbed }

// TuningOutcome is what the tuner found in one scenario.
type TuningOutcome struct {
	// Scenario is the scenario's name.
	// +optional
	Scenario string `json:"scenario,omitempty"`
	// Improved is true when paired runs, made after the search, show Best to be better than the baseline.
	Improved bool `json:"improved"`
	// Promising is true when those runs favour Best, and are too few to prove it.
	// +optional
	Promising bool `json:"promising,omitempty"`
	// MorePairs forecasts how many more pairs of runs would prove a promising Best.
	// If there is no interval yet, it is the number that an interval needs.
	// +optional
	MorePairs int32 `json:"morePairs,omitempty"`
	// Best has the best values that the search found, for the knobs that differ from their defaults.
	// +optional
	Best Settings `json:"best,omitempty"`
	// Matter names the knobs of Best that clearly improve the metric, the largest gain first.
	// +optional
	// +kubebuilder:validation:MaxItems=40
	Matter []string `json:"matter,omitempty"`
	// Message gives the gain with its confidence interval, or says why there is none.
	// +optional
	Message string `json:"message,omitempty"`
}
