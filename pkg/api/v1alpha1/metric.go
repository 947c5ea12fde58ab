package v1alpha1

// Metric is one number from a run.
type Metric struct {
	// Name says what was measured, such as throughput.
	Name string `json:"name"`
	// Value is in Unit.
	Value float64 `json:"value"`
	// Unit is a base unit: s, bytes, bytes/s, bit/s, 1/s or FLOP/s.
	Unit string `json:"unit"`
	// Better says which way is an improvement.
	Better Direction `json:"better"`
	// Labels tell apart metrics of one name, such as the points of a curve.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// Resolution is the smallest step of the measurement, in Unit, such as that of the last digit that a tool prints.
	// No confidence interval is narrower. It is 0 for an exact count. Without it, the last digit of Value is taken.
	// +optional
	Resolution *float64 `json:"resolution,omitempty"`
	// Usage is true for what the run itself used, such as CPU time. Such a metric is not from the log.
	// +optional
	Usage bool `json:"usage,omitempty"`
}

// UsageName is the name of a metric of what a run itself used.
type UsageName string

// The times are in seconds. The peak, and what went to or from a disk or the network, are in bytes.
const (
	UsageCPUTime    UsageName = "cpu_time"
	UsageUserTime   UsageName = "user_time"
	UsageSystemTime UsageName = "system_time"
	// UsageCPUWait is the time in which some task was ready to run, and had no CPU.
	UsageCPUWait UsageName = "cpu_wait"
	// UsageThrottledPeriods counts the scheduling periods in which the CPU limit was hit.
	UsageThrottledPeriods UsageName = "throttled_periods"
	// UsageMemoryPeak includes the page cache, for a container or a pod.
	UsageMemoryPeak      UsageName = "memory_peak"
	UsagePageFaults      UsageName = "page_faults"
	UsageDiskRead        UsageName = "disk_read"
	UsageDiskWritten     UsageName = "disk_written"
	UsageNetworkReceived UsageName = "network_received"
	UsageNetworkSent     UsageName = "network_sent"
)

// Amount is how much of one resource was used.
type Amount struct {
	// Name is that of the metric, such as cpu_time.
	Name UsageName `json:"name"`
	// Value is in seconds or bytes, or is a count.
	Value float64 `json:"value"`
	// Resolution is the most by which Value can be wrong.
	Resolution float64 `json:"resolution"`
}

// Direction says which way a metric improves.
// +kubebuilder:validation:Enum=higher;lower
type Direction string

// The directions.
const (
	Higher Direction = "higher"
	Lower  Direction = "lower"
)

// MetricSelector picks the metrics of a run that have its name and its labels.
type MetricSelector struct {
	// Name is the metric's name. By default any name matches.
	// +optional
	Name string `json:"name,omitempty"`
	// Labels must all be on the metric.
	// +optional
	Labels map[string]Text `json:"labels,omitempty"`
	// Better overrides the direction that the parser gives.
	// +optional
	Better Direction `json:"better,omitempty"`
}

// Matches reports whether the selector accepts the metric.
func (s MetricSelector) Matches(metric Metric) bool {
	for key, value := range s.Labels {
		if metric.Labels[key] != string(value) {
			return false
		}
	}
	return s.Name == "" || s.Name == metric.Name
}

// ComparedMetric is a metric to compare, with the limits at which the gate fails.
type ComparedMetric struct {
	MetricSelector `json:",inline"`
	// FailIfWorse fails the gate if a variant is worse than its baseline by more than this, as in 3%.
	// With everyNode and no variants to compare, it is how much worse than its like nodes a node may be.
	// +optional
	// +kubebuilder:validation:Pattern=`^[0-9]+(\.[0-9]+)? ?%$`
	FailIfWorse string `json:"failIfWorse,omitempty"`
	// Min fails the gate if a variant's median is lower. It is a number in the base unit, or has a unit, as in 2Gbit/s.
	// +optional
	Min Text `json:"min,omitempty"`
	// Max fails the gate if a variant's median is higher. It is a number in the base unit, or has a unit, as in 5ms.
	// +optional
	Max Text `json:"max,omitempty"`
}

// CustomMetric reads a number from a log that no parser knows.
// +kubebuilder:validation:XValidation:rule="has(self.regex) != has(self.jsonPath)",message="set either regex or jsonPath"
type CustomMetric struct {
	// Name is the metric's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Regex is matched against each line. Its first group is the number, and the last match counts.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Regex string `json:"regex,omitempty"`
	// JSONPath finds the number in a JSON document in the log, as in {.result.rate}.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	JSONPath string `json:"jsonPath,omitempty"`
	// Unit is the unit that the log uses, such as ms or MiB/s. Known units are converted to base units.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	Unit string `json:"unit,omitempty"`
	// Better says which way is an improvement. The default is lower for times and higher for all else.
	// +optional
	Better Direction `json:"better,omitempty"`
}
