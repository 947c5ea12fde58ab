package parse

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
)

type googleEntry struct {
	Name          string      `json:"name"`
	RunName       string      `json:"run_name"`
	RunType       string      `json:"run_type"`
	AggregateName string      `json:"aggregate_name"`
	ErrorOccurred bool        `json:"error_occurred"`
	ErrorMessage  string      `json:"error_message"`
	Skipped       bool        `json:"skipped"`
	Iterations    json.Number `json:"iterations"`
	RealTime      json.Number `json:"real_time"`
	CPUTime       json.Number `json:"cpu_time"`
	TimeUnit      string      `json:"time_unit"`
}

// googleFields are the numbers of an entry that are no counters.
var googleFields = []string{"family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads",
	"iterations", "real_time", "cpu_time"}

func (p *googleBenchmark) document(text []byte, out *output) error {
	text = withNulls(text)
	var doc struct{ Benchmarks []googleEntry }
	if err := json.Unmarshal(text, &doc); err != nil {
		return err
	}
	var counters struct{ Benchmarks []map[string]json.RawMessage }
	if err := json.Unmarshal(text, &counters); err != nil {
		return err
	}
	out.complete()
	repeated := map[string]bool{}
	for i, entry := range doc.Benchmarks {
		result := entry.result(counters.Benchmarks[i])
		switch {
		case entry.ErrorOccurred:
			out.runFailed(entry.Name + ": " + entry.ErrorMessage)
		case entry.Skipped:
		case entry.RunType == "iteration":
			repeated[entry.Name] = true
			result.report(out)
		case entry.AggregateName == "mean" && !repeated[entry.RunName]:
			result.name = cmp.Or(entry.RunName, entry.Name)
			result.report(out)
		case entry.RunType == "" && entry.RealTime != "":
			// Versions before 1.5 do not mark aggregates.
			p.keep(result, out)
		}
	}
	return nil
}

func (e googleEntry) result(fields map[string]json.RawMessage) googleResult {
	result := googleResult{name: e.Name, iterations: e.Iterations.String(), format: jsonFormat}
	unit := cmp.Or(e.TimeUnit, "ns")
	result.time = newMetric("time", number(e.RealTime.String()), unit)
	result.others = append(result.others, newMetric("cpu_time", number(e.CPUTime.String()), unit))
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		value := number(string(fields[name]))
		if finite(value) && !slices.Contains(googleFields, name) {
			text := strconv.FormatFloat(value, 'f', -1, 64)
			result.others = append(result.others, googleCounterMetric(name, text, scale{factor: 1}))
		}
	}
	return result
}
