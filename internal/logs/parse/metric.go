package parse

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// ReadMetric makes a metric of a number as it is written, in Go's syntax, so that 10.0 is finer than 10.
// Its value is NaN if the text is no number.
func ReadMetric(name, text, unit string) v1alpha1.Metric {
	metric := v1alpha1.Metric{Name: name, Value: number(text), Unit: unit, Resolution: new(lastWrittenDigit(text))}
	return withDirection(InBaseUnit(metric))
}

// newMetric makes a metric of a number that a tool has printed, or that follows from several.
func newMetric(name string, value float64, unit string) v1alpha1.Metric {
	metric := v1alpha1.Metric{Name: name, Value: value, Unit: unit, Resolution: new(LastDigit(value))}
	return withDirection(InBaseUnit(metric))
}

// InBaseUnit converts a metric to the base unit of its own. An unknown unit is kept.
func InBaseUnit(metric v1alpha1.Metric) v1alpha1.Metric {
	s, known := scaleOf(metric.Unit)
	if !known || s.base == metric.Unit {
		return metric
	}
	if isTime(s.base) && strings.Contains(metric.Unit, "/") {
		// Stored results can have such a unit with the direction of an unknown one.
		metric.Better = v1alpha1.Lower
	}
	metric.Unit = s.base
	metric.Value = s.convert(metric.Value)
	if metric.Resolution != nil {
		metric.Resolution = new(s.convert(*metric.Resolution))
	}
	return metric
}

var nameOfCost = regexp.MustCompile(`(?i)(^|[^a-z])(latency|duration|elapsed|time|errors|failures)([^a-z]|$)|^p\d`)

// withDirection makes times and sizes better when lower, and all else when higher.
// For a metric without a unit, it goes by the name.
func withDirection(metric v1alpha1.Metric) v1alpha1.Metric {
	isRate := strings.Contains(metric.Name, "/") || strings.Contains(strings.ToLower(metric.Name), "per_")
	namedAsCost := metric.Unit == "" && !isRate && nameOfCost.MatchString(metric.Name)
	// Go's benchmarks have no names but their units, such as ns/op.
	isPerOperation := strings.HasSuffix(cmp.Or(metric.Unit, metric.Name), "/op")
	metric.Better = v1alpha1.Higher
	if isTime(metric.Unit) || metric.Unit == byteCount || isPerOperation || namedAsCost {
		metric.Better = v1alpha1.Lower
	}
	return metric
}

// LastDigit guesses the resolution of a value whose spelling is not known: the step
// of its last digit that is not zero. It is at most 1, or that of the third digit.
func LastDigit(value float64) float64 {
	if value == 0 || !finite(value) {
		return 1
	}
	thirdDigit := math.Pow10(int(math.Floor(math.Log10(math.Abs(value)))) - 2)
	return min(lastWrittenDigit(strconv.FormatFloat(value, 'e', -1, 64)), max(1, thirdDigit))
}

// lastWrittenDigit returns 0.01 for "1.50", and 100 for "1.5e3".
func lastWrittenDigit(text string) float64 {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	_, decimals, _ := strings.Cut(mantissa, ".")
	// No exponent is an exponent of 0.
	power, _ := strconv.Atoi(exponent)
	return math.Pow10(power - len(decimals))
}

var numberAndUnit = regexp.MustCompile(`^\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*(\S*)\s*$`)

// Quantity reads a number with or without a unit, such as 5ms, and converts it to the base unit.
func Quantity(text string) (value float64, unit string, err error) {
	match := numberAndUnit.FindStringSubmatch(text)
	if match == nil || !finite(number(match[1])) {
		return 0, "", fmt.Errorf("%q is not a number, or a number with a unit such as 5ms", text)
	}
	metric := InBaseUnit(v1alpha1.Metric{Value: number(match[1]), Unit: match[2]})
	return metric.Value, metric.Unit, nil
}
