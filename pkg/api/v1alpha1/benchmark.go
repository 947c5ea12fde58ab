package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Benchmark runs a workload in several variants, on quiet nodes that it has to
// itself, and compares them. A variant is one combination of matrix values, a
// profile and a build. Each run of a variant is a Trial.
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=bench,categories=quietbench
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Trials,type=string,JSONPath=`.status.progress`
// +kubebuilder:printcolumn:name=Failed,type=integer,JSONPath=`.status.trials.failed`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.message`,priority=1
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="the name must have at most 63 characters"
type Benchmark struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what to run and how to compare it.
	Spec BenchmarkSpec `json:"spec"`
	// Status shows the progress. The results are in the Trials.
	// +optional
	Status BenchmarkStatus `json:"status,omitzero"`
}

// BenchmarkList is a list of Benchmarks.
// +kubebuilder:object:root=true
type BenchmarkList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Benchmark `json:"items"`
}

// Params maps a parameter's name to its value: a scalar, a list, or a map whose fields vary together.
type Params map[string]apiextensionsv1.JSON

// BenchmarkSpec says what to run. Only the workload is required.
type BenchmarkSpec struct {
	// Workload is the object that each trial creates.
	Workload Workload `json:"workload"`
	// Matrix maps each parameter to a list of values, or to a range: {from, to, step} or {from, to, factor}.
	// Every combination is run. A value is a scalar, or a map whose fields vary together.
	// Templates read the current value as {{ .name }}.
	// +optional
	// +kubebuilder:validation:MaxProperties=32
	Matrix map[string]apiextensionsv1.JSON `json:"matrix,omitempty"`
	// Include adds combinations to those of the matrix. Each gives a value for every parameter.
	// +optional
	// +kubebuilder:validation:MaxItems=1000
	Include []Params `json:"include,omitempty"`
	// Exclude drops each variant that has all the values of an entry. An entry may also name profile and build.
	// +optional
	// +kubebuilder:validation:MaxItems=1000
	Exclude []Params `json:"exclude,omitempty"`
	// Profiles are the names of TuningProfiles to run under. "default" leaves the node's settings as they are.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=100
	Profiles []string `json:"profiles,omitempty"`
	// Builds are the versions or images to compare. Templates read the current one as {{ .build }}.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=1000
	Builds []string `json:"builds,omitempty"`
	// BuildValues lets builds be short names. It maps a build to what templates read as {{ .build }} in its place.
	// +optional
	// +kubebuilder:validation:MaxProperties=1000
	BuildValues map[string]string `json:"buildValues,omitempty"`
	// BuildConfigs names OpenShift BuildConfigs in this namespace. Each completed Build adds its image to the builds.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=16
	BuildConfigs []string `json:"buildConfigs,omitempty"`
	// History pairs each new build with the one before it, looks for steps and creep, and prunes old Trials.
	// The results and the gate are those of the newest build.
	// +optional
	History *History `json:"history,omitempty"`
	// Bisect searches the builds for the one that made a result worse. `quietbench bisect` writes it.
	// +optional
	Bisect *Bisect `json:"bisect,omitempty"`
	// Compare names the axes whose values are compared with each other: profile, build, or parameters of the matrix.
	// The variant with the first value of each is the baseline. The default is profile and build.
	// Each combination of the other axes is a scenario. Scenarios are reported side by side, and never compared.
	// +optional
	// +listType=set
	Compare []string `json:"compare,omitempty"`

	// Parser names the tool whose log to read. By default it is detected, and an unknown tool is measured
	// by the run's duration. "none" reads no log and measures the duration.
	// +optional
	Parser string `json:"parser,omitempty"`
	// CustomMetrics are read from the log by regular expression or JSONPath.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	CustomMetrics []CustomMetric `json:"customMetrics,omitempty"`
	// Metric selects the metric by which variants are compared. The default is the first that the parser reports.
	// Each of its label sets is a result of its own, such as each benchmark of a suite.
	// +optional
	Metric MetricSelector `json:"metric,omitzero"`
	// Metrics selects several metrics to compare, each with its own limits. They come after metric, if that is set.
	// The first is the headline, which every run must report and which the tuner optimizes.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	Metrics []ComparedMetric `json:"metrics,omitempty"`

	// Repetitions is the number of blocks. A block runs each variant of a scenario once, in random order, on the
	// same nodes. With {min, max, precision}, blocks are added until the confidence intervals are that narrow.
	// By default there are 5 to 20, until the precision is 2% or a change is clear. Under a gate, there are 3 to 20,
	// until it is decided.
	// +optional
	Repetitions Repetitions `json:"repetitions,omitzero"`
	// GateLimit is the failIfWorse that a caller will apply to the metrics without one of their own. It only tells
	// when to stop repeating. `quietbench run --fail-if-worse` writes it.
	// +optional
	// +kubebuilder:validation:Pattern=`^[0-9]+(\.[0-9]+)? ?%$`
	GateLimit string `json:"gateLimit,omitempty"`
	// Warmups is the number of runs at the start of each block whose results are not counted.
	// They cycle through the block's variants.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	Warmups int32 `json:"warmups,omitempty"`
	// Seed decides the order within blocks, and the tuner's choices.
	// +optional
	Seed int64 `json:"seed,omitempty"`

	// Placement says which nodes to use. The planner sets its group, profile and search space.
	// +optional
	Placement Placement `json:"placement,omitzero"`
	// AllowThrottling counts runs in which a container hit its own CPU limit. Set it if the limit is part of
	// what is measured. By default such a run fails.
	// +optional
	AllowThrottling bool `json:"allowThrottling,omitempty"`
	// EveryNode runs all repetitions on each node that matches the placement, and gives each node a verdict.
	// +optional
	EveryNode bool `json:"everyNode,omitempty"`
	// Parallelism is the most blocks that run at once; 1 is sequential. By default all free nodes are used.
	// +optional
	// +kubebuilder:validation:Minimum=1
	Parallelism int32 `json:"parallelism,omitempty"`
	// Pause is the time to wait between two trials.
	// +optional
	Pause Duration `json:"pause,omitempty"`
	// Timeout fails a trial that takes longer. Time spent waiting for a node or in a queue does not count.
	// The default is 1h.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`
	// Deadline fails the whole Benchmark if it has not finished this long after it was created or last edited.
	// Time spent waiting for nodes counts. By default there is none.
	// +optional
	Deadline Duration `json:"deadline,omitempty"`
	// TTLAfterFinished deletes the Benchmark, and with it its results, this long after it has finished.
	// By default it is kept.
	// +optional
	TTLAfterFinished Duration `json:"ttlAfterFinished,omitempty"`
	// Retries is how many times a failed trial is run again. The default is 0.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=10
	Retries int32 `json:"retries,omitempty"`
	// Reruns is how many times a trial is run again after noise or a lost node has disturbed it. The default is 3.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=10
	Reruns *int32 `json:"reruns,omitempty"`
	// StopAfterFailures ends the Benchmark when this many trials have failed and none has succeeded.
	// An edit or a new build starts the count again. The default is 3, and 0 never stops.
	// +optional
	// +kubebuilder:validation:Minimum=0
	StopAfterFailures *int32 `json:"stopAfterFailures,omitempty"`
	// Suspend stops new trials from starting. Those that wait for a node are deleted.
	// Those that run finish, and their nodes are freed.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
	// Cancelled ends the Benchmark now, as its deadline would: unfinished Trials are deleted, and results are kept.
	// Without it, the Benchmark goes on.
	// +optional
	Cancelled bool `json:"cancelled,omitempty"`

	// Tuning searches for the best settings in each scenario, and compares them with the baseline.
	// +optional
	Tuning *Tuning `json:"tuning,omitempty"`

	// Inputs are the objects that were applied with the Benchmark. `quietbench run` writes them, so that a
	// change to one of them is an edit of the Benchmark.
	// +optional
	// +kubebuilder:validation:MaxItems=1000
	Inputs []Input `json:"inputs,omitempty"`
	// RunID is any text. When it changes, all Trials are superseded and everything runs again.
	// `quietbench run` changes it if a gate cannot rest on earlier runs.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	RunID string `json:"runID,omitempty"`
}

// Input is an object that a Benchmark's results depend on, such as a ConfigMap.
type Input struct {
	// Kind is the object's kind.
	Kind string `json:"kind"`
	// Name is the name by which the templates refer to the object.
	Name string `json:"name"`
	// GeneratedName is the object's name in the cluster, if that differs. References in the workload are changed to it.
	// +optional
	GeneratedName string `json:"generatedName,omitempty"`
	// Version changes whenever the object does, and tells nothing of its content.
	// A new version of a ConfigMap or a Secret runs everything again.
	// +optional
	Version string `json:"version,omitempty"`
}

// Workload is the template of what a trial runs.
type Workload struct {
	// Kind names a WorkloadKind. The default is Job.
	// +optional
	Kind string `json:"kind,omitempty"`
	// Metadata is put on the object. That of its pods belongs in the template.
	// +optional
	Metadata *WorkloadMetadata `json:"metadata,omitempty"`
	// Template is a Go template of the object's spec, in YAML.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=262144
	Template string `json:"template"`
	// Server is a Go template of a Pod's spec. Each trial starts that pod first, and the workload once it
	// is ready. The workload's containers find its address in $QUIETBENCH_SERVER.
	// +optional
	// +kubebuilder:validation:MaxLength=262144
	Server string `json:"server,omitempty"`
	// Setup is a template of the same kind. It runs once at the start of each block, on the block's nodes and with
	// the server, and is not measured. It can read only the values that all variants of a block share.
	// +optional
	// +kubebuilder:validation:MaxLength=262144
	Setup string `json:"setup,omitempty"`
	// Container names the container whose log holds the result. By default the WorkloadKind decides.
	// +optional
	Container string `json:"container,omitempty"`
}

// WorkloadMetadata is the user's part of a workload's metadata.
type WorkloadMetadata struct {
	// Labels are put on the object, such as kueue.x-k8s.io/queue-name.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations are put on the object.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Tuning is a search for the settings that give the best metric.
// +kubebuilder:validation:XValidation:rule="has(self.searchSpace) || has(self.params)",message="name a searchSpace, or list params to search"
type Tuning struct {
	// SearchSpace names the node settings that may be tried.
	// +optional
	SearchSpace string `json:"searchSpace,omitempty"`
	// Params are workload parameters to search too. Templates read them like those of the matrix. Each needs a default.
	// +optional
	// +kubebuilder:validation:MaxItems=40
	Params []Knob `json:"params,omitempty"`
	// Constraints are CEL expressions over the params and the search space's knobs, such as knobs.threads * 2 <= 64.
	// Settings that make one false are never tried.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=512
	Constraints []string `json:"constraints,omitempty"`
	// Goal is a formula to optimize. It becomes each run's metric "goal", and the headline.
	// +optional
	Goal *Goal `json:"goal,omitempty"`
	// Trials is the most trials for each scenario, including those that compare the best settings with the baseline.
	// The default is 60, or 500 with a duration.
	// +optional
	// +kubebuilder:validation:Minimum=12
	// +kubebuilder:validation:Maximum=500
	Trials int32 `json:"trials,omitempty"`
	// Pairs is the fewest blocks that compare the best settings with the baseline. They run even beyond trials and
	// duration. Raise it to measure the same settings further: more trials would search for new ones.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	Pairs int32 `json:"pairs,omitempty"`
	// Duration is the time for the search and for comparing its best settings with the baseline.
	// The search ends early enough for both to fit.
	// +optional
	Duration Duration `json:"duration,omitempty"`
	// Limits are bounds on other metrics. Settings that break one are not recommended.
	// +optional
	// +kubebuilder:validation:MaxItems=8
	Limits []Limit `json:"limits,omitempty"`
	// StartFrom guides the search by an earlier one. `quietbench run --start-from` writes it.
	// +optional
	StartFrom *EarlierSearch `json:"startFrom,omitempty"`
}
