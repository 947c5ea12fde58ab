// Package override changes Benchmarks as the flags of `quietbench run` ask. It is pure.
// It refuses a flag that would change nothing, because a gate would then pass on something else than was meant.
package override

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/samber/lo"
	"k8s.io/utils/ptr"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Overrides take the place of what the files say. The zero value changes nothing.
type Overrides struct {
	Builds []Build
	// AppendsToHistory puts Builds after those of a Benchmark with spec.history.
	AppendsToHistory bool
	Params           []Param
	Parser           parse.Options
	// Repetitions is 0, and Warmups nil, to keep the Benchmark's.
	Repetitions int32
	Warmups     *int32
	// Metrics and Minimize mean what they do in a results.View.
	Metrics  []v1alpha1.ComparedMetric
	Minimize bool
	// GateLimit is the limit at which the results will be gated, or nil.
	GateLimit *float64
	// StartFrom is the earlier search for each Benchmark with a tuning, or nil.
	StartFrom *v1alpha1.EarlierSearch
	// ComparesOtherwise is set if the results will be read with a baseline or a direction that the planner does not know.
	ComparesOtherwise bool
}

// Apply changes the Benchmarks.
func (o Overrides) Apply(benchmarks []*v1alpha1.Benchmark) error {
	if err := checkBuilds(o.Builds); err != nil {
		return err
	}
	if err := setParams(benchmarks, o.Params); err != nil {
		return err
	}
	if err := setStart(benchmarks, o.StartFrom); err != nil {
		return err
	}
	for _, benchmark := range benchmarks {
		if err := o.applyTo(&benchmark.Spec); err != nil {
			return fmt.Errorf("in %q: %w", benchmark.Name, err)
		}
	}
	return nil
}

func setStart(benchmarks []*v1alpha1.Benchmark, start *v1alpha1.EarlierSearch) error {
	if start == nil {
		return nil
	}
	tuned := lo.Filter(benchmarks, func(b *v1alpha1.Benchmark, _ int) bool { return b.Spec.Tuning != nil })
	if len(tuned) == 0 {
		return errors.New("--start-from needs a Benchmark with spec.tuning")
	}
	for _, benchmark := range tuned {
		benchmark.Spec.Tuning.StartFrom = start
	}
	return nil
}

func (o Overrides) applyTo(spec *v1alpha1.BenchmarkSpec) error {
	if err := setBuilds(spec, o.Builds, o.AppendsToHistory && spec.History != nil); err != nil {
		return err
	}
	if o.Repetitions > 0 {
		spec.Repetitions = v1alpha1.Repetitions{Min: o.Repetitions, Max: o.Repetitions}
	}
	o.setQuestion(spec)
	spec.Warmups = ptr.Deref(o.Warmups, spec.Warmups)
	spec.Parser = cmp.Or(o.Parser.Parser, spec.Parser)
	if len(o.Parser.Custom) > 0 {
		spec.CustomMetrics = o.Parser.Custom
	}
	return o.setMetrics(spec)
}

// setQuestion tells the planner when it may stop.
func (o Overrides) setQuestion(spec *v1alpha1.BenchmarkSpec) {
	repetitions := &spec.Repetitions
	isFixed := repetitions.Min > 0 && repetitions.Min == repetitions.Max
	switch {
	case o.ComparesOtherwise && !isFixed:
		// That the Benchmark's own comparison is clear, or decided, says nothing of the one that will be printed.
		repetitions.Precision = cmp.Or(repetitions.Precision, plan.DefaultPrecision)
	case !o.ComparesOtherwise && o.GateLimit != nil:
		spec.GateLimit = strconv.FormatFloat(math.Round(*o.GateLimit*1e8)/1e6, 'f', -1, 64) + "%"
	}
}

// setMetrics makes the planner repeat until the metrics that will be printed are precise enough.
func (o Overrides) setMetrics(spec *v1alpha1.BenchmarkSpec) error {
	if len(o.Metrics) == 0 {
		return nil
	}
	own := results.MetricsOf(spec)
	setsDefaultsDirection := own[0].Name == "" && own[0].Better != ""
	if spec.Tuning != nil || setsDefaultsDirection {
		// The tuner optimizes the first metric. And only a run shows which metric a direction without a name is for.
		if spec.Tuning != nil && spec.Tuning.Goal != nil {
			own = own[1:]
		}
		spec.Metric = v1alpha1.MetricSelector{}
		spec.Metrics = slices.Concat(own, o.Metrics)
		return nil
	}
	viewed, err := results.View{Metrics: o.Metrics, Minimize: o.Minimize}.Apply(results.New("", nil, own))
	if err != nil {
		return err
	}
	spec.Metric = v1alpha1.MetricSelector{}
	spec.Metrics = viewed.Metrics
	return nil
}

// reads reports whether a template may read a value, as {{ .name }} or {{ index . "name" }}.
func reads(workload v1alpha1.Workload, name string) bool {
	use := regexp.MustCompile("(?s){{(?:[^}]|}[^}])*[.\"`]" + regexp.QuoteMeta(name) + `\b`)
	return slices.ContainsFunc([]string{workload.Template, workload.Server, workload.Setup}, use.MatchString)
}
