package parse

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// These bound the memory that a log can claim.
const (
	maxMetrics = 20000
	maxText    = 256
)

// output collects what a parser finds. The first failure is final.
type output struct {
	headlines, others []v1alpha1.Metric
	// test, if set, says what the tool was run on. It becomes a label in a log of several tests, which are no repeats.
	test string
	// running is set between the start of a run and its complete result.
	running bool
	// format is that of the results now being read, for a parser that calls dropCopies.
	format     format
	lineNumber int
	lineAbove  string
	err        error
}

// headline adds a number that the tool is run for. Labels alternate keys and values.
func (o *output) headline(name string, value float64, unit string, labels ...string) {
	o.put(&o.headlines, newMetric(name, value, unit), labels)
}

// add adds any other number.
func (o *output) add(name string, value float64, unit string, labels ...string) {
	o.put(&o.others, newMetric(name, value, unit), labels)
}

// addCost adds a number without a unit of which less is better, such as errors.
func (o *output) addCost(name string, value float64, labels ...string) {
	metric := newMetric(name, value, "")
	metric.Better = v1alpha1.Lower
	o.put(&o.others, exactIfWhole(metric), labels)
}

// exactIfWhole is for a metric that counts things, whose last digit is not rounded.
func exactIfWhole(metric v1alpha1.Metric) v1alpha1.Metric {
	if metric.Value == math.Trunc(metric.Value) {
		metric.Resolution = new(0.0)
	}
	return metric
}

func (o *output) put(list *[]v1alpha1.Metric, m v1alpha1.Metric, labels []string) {
	switch {
	case !finite(m.Value):
		o.fail(m.Name + " is not a finite number")
	case len(o.headlines)+len(o.others) >= maxMetrics:
		o.fail(fmt.Sprintf("the log has more than %d results", maxMetrics))
	default:
		m.Name = shorten(m.Name)
		m.Unit = shorten(m.Unit)
		setLabel(&m, "test", o.test)
		for i := 0; i+1 < len(labels); i += 2 {
			setLabel(&m, labels[i], labels[i+1])
		}
		setLabel(&m, formatLabel, string(o.format))
		*list = append(*list, m)
	}
}

// setLabel sets a label, unless the value is empty.
func setLabel(m *v1alpha1.Metric, key, value string) {
	if value == "" {
		return
	}
	if m.Labels == nil {
		m.Labels = map[string]string{}
	}
	m.Labels[key] = shorten(value)
}

// shorten cuts text to maxText. It copies, so that the result does not keep a long line in memory.
func shorten(text string) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), maxText)], ""))
}

// begin marks the start of a run, which must reach complete.
func (o *output) begin() {
	if o.running {
		o.fail("a run was cut off: the next one starts before its result")
	}
	o.running = true
}

// complete marks the end of a run whose result has been read in full.
func (o *output) complete() { o.running = false }

// fail makes the log an error, unless it is one already.
func (o *output) fail(cause string) {
	if o.err != nil {
		return
	}
	o.err = errors.New(shorten(cause))
	if o.lineNumber > 0 {
		o.err = fmt.Errorf("line %d: %w", o.lineNumber, o.err)
	}
}

// runFailed is fail for a line that shows the run to have failed.
func (o *output) runFailed(line string) { o.fail("the run failed: " + line) }

func (o *output) result() ([]v1alpha1.Metric, error) {
	if o.running {
		o.fail("the run was cut off: the log ends before its result is complete")
	}
	for _, m := range o.headlines {
		if m.Better == v1alpha1.Higher && m.Value <= 0 {
			o.fail("the run did no work: its " + m.Name + " is 0")
		}
	}
	if o.err != nil {
		return nil, o.err
	}
	if o.test != "" {
		o.dropNeedlessLabels("test")
	}
	metrics := slices.Concat(o.headlines, o.others)
	numberRepeats(metrics)
	return metrics, nil
}

func identity(m v1alpha1.Metric) string { return fmt.Sprint(m.Name, m.Labels) }

// numberRepeats gives the label "run" to metrics that nothing else tells apart.
func numberRepeats(metrics []v1alpha1.Metric) {
	repeats := map[string][]int{}
	for i, m := range metrics {
		key := identity(m)
		repeats[key] = append(repeats[key], i)
	}
	for _, indexes := range repeats {
		for run, i := range indexes {
			if len(indexes) > 1 {
				setLabel(&metrics[i], "run", strconv.Itoa(run+1))
			}
		}
	}
}
