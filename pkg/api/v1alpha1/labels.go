package v1alpha1

// Labels.
const (
	// LabelPool puts a node into the pool that its value names. No other node
	// is ever tainted, tuned or offered to a benchmark pod.
	LabelPool = "quietbench.dev/pool"
	// LabelBenchmark makes a pod a benchmark pod. On Trials, workloads and
	// their pods, the value is the Benchmark's name.
	LabelBenchmark = "quietbench.dev/benchmark"
	// LabelTrial names the Trial that a workload or a pod belongs to.
	LabelTrial = "quietbench.dev/trial"
	// LabelRole identifies a pod within its group. A role keeps its node for as
	// long as the group holds it.
	LabelRole = "quietbench.dev/role"
	// LabelHolding is on a Trial for as long as it keeps its group's nodes.
	// The value is the group.
	LabelHolding = "quietbench.dev/holding"
	// LabelSuperseded is on a Trial that ran before an edit of its Benchmark
	// or profile. Its metrics are kept and not counted.
	LabelSuperseded = "quietbench.dev/superseded"
	// LabelProfile and LabelBuild select Trials by profile and by build.
	LabelProfile = "quietbench.dev/profile"
	LabelBuild   = "quietbench.dev/build"
	// LabelParamPrefix, followed by a parameter's name, selects Trials by its value.
	LabelParamPrefix = "param.quietbench.dev/"
	// LabelHeld is on a BenchNode while it has a hold. The value is the holder's namespace.
	LabelHeld = "quietbench.dev/held"
	// LabelMarkPods, set to "true" on a namespace, lets the webhook mark pods
	// of workload kinds that have no pod template.
	LabelMarkPods = "quietbench.dev/mark-pods"
)

// Annotations.
const (
	// AnnotationPlacement holds a pod's Placement, in YAML or JSON.
	AnnotationPlacement = "quietbench.dev/placement"
	// AnnotationNoiseChecked is set when a pod is bound: "true" if its node was
	// measured idle first, "false" if nothing on the node could measure.
	AnnotationNoiseChecked = "quietbench.dev/noise-checked"
	// AnnotationRun is the same on the pods of one trial. Each new value gets a freshly tuned and checked node.
	AnnotationRun = "quietbench.dev/run"
	// AnnotationSettingFailed says which setting a node could not take for this pod. The pod waits until it is removed.
	AnnotationSettingFailed = "quietbench.dev/setting-failed"
	// AnnotationNudged changes on a waiting pod to make the scheduler look at it again.
	AnnotationNudged = "quietbench.dev/nudged"
)

const (
	// TaintReserved keeps ordinary pods off a held node.
	TaintReserved = "quietbench.dev/reserved"
	// ResourceSlot is the request that sends a pod to the extender when the
	// cluster's own scheduler is used.
	ResourceSlot = "quietbench.dev/slot"
	// SchedulerName is the name of quietbench's own scheduler.
	SchedulerName = "quietbench"
	// GateQueue is the scheduling gate of a pod in a long queue for held nodes. The extender removes it in turn.
	GateQueue = "quietbench.dev/queue"
	// FinalizerRelease keeps a BenchNode until its node has been restored.
	FinalizerRelease = "quietbench.dev/release"
	// DefaultProfile stands for a node with its settings unchanged.
	DefaultProfile = "default"
	// TunedProfile names the variant that runs the tuner's recommendation.
	TunedProfile = "auto-tuned"
)
