package parse

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// The base units.
const (
	seconds        = "s"
	byteCount      = "bytes"
	bytesPerSecond = "bytes/s"
	bitsPerSecond  = "bit/s"
	perSecond      = "1/s"
	flopsPerSecond = "FLOP/s"
)

// scale converts to a base unit.
type scale struct {
	base   string
	factor float64
}

// units has the spellings that tools use for each known unit.
var units = func() map[string]scale {
	units := map[string]scale{}
	define := func(base string, factor float64, prefix string, names ...string) {
		for _, name := range names {
			units[prefix+name] = scale{base: base, factor: factor}
		}
	}
	define(seconds, 1e-12, "", "ps")
	define(seconds, 1e-9, "", "ns", "nsec", "nanoseconds")
	define(seconds, 1e-6, "", "us", "µs", "μs", "usec", "microseconds")
	define(seconds, 1e-3, "", "ms", "msec", "milliseconds")
	define(seconds, 1, "", "s", "sec", "secs", "seconds")
	define(seconds, 60, "", "min", "minutes")
	define(seconds, 3600, "", "h", "hours")
	define(perSecond, 1, "", "1/s", "/s", "ops/s", "ops/sec", "op/s", "req/s", "requests/s",
		"rps", "qps", "tps", "IOPS", "Hz")
	for prefix, factor := range map[string]float64{"k": 1e3, "M": 1e6, "G": 1e9} {
		define(perSecond, factor, prefix, "/s")
	}
	define(perSecond, 1.0/60, "", "1/min", "/min", "ops/min", "tpm")
	for prefix, factor := range map[string]float64{
		"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15,
		"Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40, "Pi": 1 << 50,
	} {
		define(byteCount, factor, prefix, "B", "bytes")
		define(bytesPerSecond, factor, prefix, "B/s", "B/sec", "bytes/s", "bytes/sec")
		define(bitsPerSecond, factor, prefix, "bit/s", "bits/s", "bit/sec", "bits/sec", "b/s", "bps")
		define(flopsPerSecond, factor, prefix, "FLOP/s", "FLOPS", "FLOPs", "flops")
	}
	return units
}()

// scaleOf also knows a time in capitals, and a time or a size for each operation or other thing.
func scaleOf(unit string) (scale, bool) {
	if s, ok := units[unit]; ok {
		return s, true
	}
	amount, thing, isRatio := strings.Cut(unit, "/")
	s, ok := units[amount]
	if inLowerCase := units[strings.ToLower(amount)]; !ok && inLowerCase.base == seconds {
		s, ok = inLowerCase, true
	}
	switch {
	case !ok || !isRatio:
		return s, ok
	case slices.Contains([]string{"op", "operation", "iter", "iteration"}, strings.ToLower(thing)):
		return s, s.base == seconds || s.base == byteCount
	case s.base != seconds || isPeriod(thing):
		return scale{}, false
	}
	return scale{base: seconds + "/" + thing, factor: s.factor}, true
}

// isPeriod tells a rate such as ns/day, which is simulated time, from a time for each thing.
func isPeriod(unit string) bool {
	return units[unit].base == seconds || slices.Contains([]string{"second", "minute", "hour", "d", "day"}, unit)
}

// isTime reports whether a base unit is a time, or a time for each thing.
func isTime(unit string) bool {
	thing, isRatio := strings.CutPrefix(unit, seconds+"/")
	return unit == seconds || isRatio && !isPeriod(thing)
}

// convert rounds, which keeps 0.97 ms from becoming 0.0009699999999999999 s.
func (s scale) convert(value float64) float64 {
	converted, _ := strconv.ParseFloat(strconv.FormatFloat(value*s.factor, 'g', 15, 64), 64)
	return converted
}

// inBaseUnit converts a number that is printed in a unit.
func inBaseUnit(text, unit string) float64 { return newMetric("", number(text), unit).Value }

// number parses a number. For other text it returns NaN, which fails the parse if it is reported as a metric.
func number(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// binaryPrefix returns Ki for K, and so on, for tools that write K and mean 1024.
func binaryPrefix(prefix string) string {
	if prefix == "" {
		return ""
	}
	return strings.ToUpper(prefix) + "i"
}

// percentileName gives latency_p99 for "99.00", and latency_p99.9 for "99.90".
func percentileName(percent string) string {
	return "latency_p" + strconv.FormatFloat(number(percent), 'f', -1, 64)
}

// IsKnownUnit reports whether values in the unit can be converted to a base unit.
func IsKnownUnit(unit string) bool {
	_, known := scaleOf(unit)
	return known
}
