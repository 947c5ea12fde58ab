// Package humanize writes numbers, lists and users' text for people to read.
package humanize

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	significantDigits = 4
	// maxPlainLength is the length above which a number is written with an exponent.
	maxPlainLength = 12
)

// prefixes has the SI prefix for each power of 1000.
var prefixes = map[int]string{-3: "n", -2: "µ", -1: "m", 1: "k", 2: "M", 3: "G", 4: "T", 5: "P"}

// scale is the symbol of a base unit, and the powers of 1000 whose prefixes people use with it.
type scale struct {
	symbol          string
	lowest, highest int
}

var scales = map[string]scale{
	"s":       {symbol: "s", lowest: -3},
	"bytes":   {symbol: "B", highest: 5},
	"bytes/s": {symbol: "B/s", highest: 5},
	"bit/s":   {symbol: "bit/s", highest: 5},
	"FLOP/s":  {symbol: "FLOP/s", highest: 5},
	"1/s":     {symbol: "/s", highest: 5},
}

// Value writes a measurement with four significant digits and, for a base unit, an SI prefix.
func Value(value float64, unit string) string {
	power := 0
	if scale, ok := scales[unit]; ok {
		unit = scale.symbol
		power = min(max(powerOf1000(value), scale.lowest), scale.highest)
	}
	value = round(value / math.Pow(1000, float64(power)))
	digits := strconv.FormatFloat(value, 'f', -1, 64)
	if len(digits) > maxPlainLength {
		digits = strconv.FormatFloat(value, 'g', -1, 64)
	}
	if unit == "/s" {
		return digits + prefixes[power] + unit
	}
	return strings.TrimSpace(digits + " " + prefixes[power] + unit)
}

// powerOf1000 rounds first, so that 999,999 becomes 1 M and not 1000 k.
func powerOf1000(value float64) int {
	if value == 0 {
		return 0
	}
	return int(math.Floor(math.Log10(math.Abs(round(value))) / 3))
}

func round(value float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', significantDigits, 64), 64)
	return rounded
}

// Change writes a ratio as a signed percentage: 0.97 is "-3.0%".
func Change(ratio float64) string {
	if ratio < 1 {
		return "-" + Percent(1-ratio)
	}
	return "+" + Percent(ratio-1)
}

// Percent writes a fraction as a percentage: 0.03 is "3.0%".
func Percent(fraction float64) string {
	switch percent := 100 * fraction; {
	case percent > 0 && percent < 0.1:
		return fmt.Sprintf("%.1g%%", percent)
	case percent >= 1e6:
		return fmt.Sprintf("%.2g%%", percent)
	default:
		return fmt.Sprintf("%.1f%%", percent)
	}
}

// Duration writes an estimate of time in one unit, from seconds to days.
func Duration(seconds float64) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	switch {
	case seconds < 2*minute:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds < 2*hour:
		return fmt.Sprintf("%.0f min", seconds/minute)
	case seconds < 2*day:
		return fmt.Sprintf("%.1f h", seconds/hour)
	}
	return fmt.Sprintf("%.1f days", seconds/day)
}

// Count writes "1 run" and "2 runs".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Pairs joins a map's entries as key=value, in the order of the keys.
func Pairs[M ~map[string]V, V ~string](pairs M, separator string) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		parts = append(parts, key+"="+string(pairs[key]))
	}
	return strings.Join(parts, separator)
}

// FirstFew lists the first three items, and counts the rest.
func FirstFew(items []string) string {
	const shown = 3
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], "; "), len(items)-shown)
	}
	return strings.Join(items, "; ")
}

// Printable replaces control characters by spaces, so that users' text cannot break a line or control a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
