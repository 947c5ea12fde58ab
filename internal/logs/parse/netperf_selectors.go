package parse

import (
	"slices"
	"strings"
)

// netperfSelector is a value that a user can ask for: by its key with -k, and under its heading with -o.
type netperfSelector struct{ key, heading, name, unit string }

// netperfSelectors are in the order in which they serve as the headline.
var netperfSelectors = []netperfSelector{
	{key: "THROUGHPUT", heading: "Throughput", name: "throughput"},
	{key: "TRANSACTION_RATE", heading: "Transaction Rate Tran/s", name: "transactions", unit: perSecond},
	{key: "MEAN_LATENCY", heading: "Mean Latency Microseconds", name: "latency_mean", unit: "us"},
	{key: "RT_LATENCY", heading: "Round Trip Latency usec/tran", name: "round_trip_time", unit: "us"},
	{key: "P50_LATENCY", heading: "50th Percentile Latency Microseconds", name: "latency_p50", unit: "us"},
	{key: "P90_LATENCY", heading: "90th Percentile Latency Microseconds", name: "latency_p90", unit: "us"},
	{key: "P99_LATENCY", heading: "99th Percentile Latency Microseconds", name: "latency_p99", unit: "us"},
	{key: "MIN_LATENCY", heading: "Minimum Latency Microseconds", name: "latency_min", unit: "us"},
	{key: "MAX_LATENCY", heading: "Maximum Latency Microseconds", name: "latency_max", unit: "us"},
	{key: netperfUnitsKey, heading: "Throughput Units"},
}

const netperfUnitsKey = "THROUGHPUT_UNITS"

// netperfSelection is the output of -k or -o.
type netperfSelection struct {
	headings []string
	// values are by key.
	values map[string]string
}

// line reports whether the line was part of a selection.
func (s *netperfSelection) line(line, banner string, out *output) bool {
	key, value := keyValue(line, "=")
	if slices.ContainsFunc(netperfSelectors, func(n netperfSelector) bool { return n.key == key }) {
		if _, repeated := s.values[key]; repeated {
			s.report(banner, out)
		}
		s.set(key, value)
		return true
	}
	cells := strings.Split(line, ",")
	isHeading := func(n netperfSelector) bool { return slices.Contains(cells, n.heading) }
	if slices.ContainsFunc(netperfSelectors, isHeading) {
		s.headings = cells
		return true
	}
	if len(cells) != len(s.headings) {
		return false
	}
	for _, selector := range netperfSelectors {
		if i := slices.Index(s.headings, selector.heading); i >= 0 {
			s.set(selector.key, cells[i])
		}
	}
	s.report(banner, out)
	return true
}

func (s *netperfSelection) set(key, value string) {
	if s.values == nil {
		s.values = map[string]string{}
	}
	s.values[key] = value
}

func (s *netperfSelection) report(banner string, out *output) {
	add := out.headline
	for _, selector := range netperfSelectors {
		text, ok := s.values[selector.key]
		// netperf prints -1 for what it did not measure.
		if !ok || selector.name == "" || strings.HasPrefix(text, "-1") {
			continue
		}
		unit := selector.unit
		if unit == "" {
			unit = s.throughputUnit(banner)
			if unit == "" || !netperfRate.MatchString(text) {
				out.fail("the throughput is cut off or has no unit: select THROUGHPUT_UNITS too")
			}
		}
		add(selector.name, number(text), unit)
		add = out.add
		out.complete()
	}
	*s = netperfSelection{}
}

// throughputUnit falls back on the default of the test that the banner names.
func (s *netperfSelection) throughputUnit(banner string) string {
	switch text, ok := s.values[netperfUnitsKey]; {
	case ok:
		return netperfUnitIn(text)
	case strings.Contains(strings.ToUpper(banner), "REQUEST/RESPONSE"):
		return perSecond
	case strings.Contains(banner, " STREAM "), strings.Contains(banner, " MAERTS "):
		return "Mbit/s"
	}
	return ""
}
