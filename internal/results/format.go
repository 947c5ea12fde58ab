package results

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// MetricID names a metric with its labels, as in latency{size=8}.
func MetricID(m v1alpha1.Metric) string {
	if len(m.Labels) == 0 {
		return m.Name
	}
	return m.Name + "{" + FormatPairs(m.Labels, ",") + "}"
}

// FormatPairs joins a map's entries as key=value, in the order of the keys.
func FormatPairs[M ~map[string]V, V ~string](pairs M, separator string) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		parts = append(parts, key+"="+string(pairs[key]))
	}
	return strings.Join(parts, separator)
}

// FormatValue writes a value for people: four digits and a fitting prefix.
func FormatValue(value float64, unit string) string {
	prefixes, exponent := map[int]string{-3: "n", -2: "µ", -1: "m", 1: "k", 2: "M", 3: "G", 4: "T", 5: "P"}, 0
	if value != 0 {
		exponent = int(math.Floor(math.Log10(math.Abs(round(value, 4))) / 3))
	}
	switch unit {
	case "s":
		exponent = min(max(exponent, -3), 0)
	case "bytes", "bytes/s", "bit/s", "FLOP/s", "1/s":
		exponent = min(max(exponent, 0), 5)
		unit = strings.NewReplacer("bytes", "B", "1/s", "/s").Replace(unit)
	default:
		exponent = 0
	}
	value = round(value/math.Pow(1000, float64(exponent)), 4)
	digits := strconv.FormatFloat(value, 'f', -1, 64)
	if len(digits) > 12 {
		digits = strconv.FormatFloat(value, 'g', -1, 64)
	}
	if unit == "/s" {
		return digits + prefixes[exponent] + unit
	}
	return strings.TrimSpace(digits + " " + prefixes[exponent] + unit)
}

func round(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return rounded
}

// FormatChange writes a ratio as a signed percentage.
func FormatChange(ratio float64) string {
	if ratio < 1 {
		return "-" + formatPercent(1-ratio)
	}
	return "+" + formatPercent(ratio-1)
}

func formatPercent(share float64) string {
	switch percent := 100 * share; {
	case percent > 0 && percent < 0.1:
		return fmt.Sprintf("%.1g%%", percent)
	case percent >= 1e6:
		return fmt.Sprintf("%.2g%%", percent)
	default:
		return fmt.Sprintf("%.1f%%", percent)
	}
}

// Printable keeps users' text from breaking a line or steering a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// Count writes "1 run" and "2 runs".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
