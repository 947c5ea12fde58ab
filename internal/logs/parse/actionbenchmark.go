package parse

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

var actionBenchmarkTool = &tool{
	name:      "github-action-benchmark",
	newParser: func() parser { return actionBenchmark{} },
	// These are the action's own names for the two directions.
	modes: map[string]func() parser{
		"customsmallerisbetter": func() parser { return actionBenchmark{better: v1alpha1.Lower} },
		"custombiggerisbetter":  func() parser { return actionBenchmark{better: v1alpha1.Higher} },
	},
	detectJSON: func(text []byte) bool {
		return text[0] == '[' && hasKey(text, "name") && hasKey(text, "unit") && hasKey(text, "value")
	},
	confirmJSON: isActionReport,
	rank:        1,
}

type actionEntry struct {
	Name  string          `json:"name"`
	Unit  string          `json:"unit"`
	Value json.Number     `json:"value"`
	Range json.RawMessage `json:"range"`
	Extra json.RawMessage `json:"extra"`
}

// actionUnits has the units that people spell out, in lower case and in the singular.
var actionUnits = map[string]string{
	"nanosecond": "ns", "microsecond": "us", "millisecond": "ms", "second": "s", "minute": "min",
	"byte": "B", "kilobyte": "kB", "megabyte": "MB", "gigabyte": "GB",
	"kibibyte": "KiB", "mebibyte": "MiB", "gibibyte": "GiB",
}

// metric has no direction if the unit shows none. An entry's name says what ran, and not what was measured.
func (e actionEntry) metric() v1alpha1.Metric {
	amount, per, isRatio := strings.Cut(strings.Replace(e.Unit, " per ", "/", 1), "/")
	unit := cmp.Or(actionUnits[strings.TrimSuffix(strings.ToLower(amount), "s")], amount)
	if isRatio {
		unit += "/" + per
	}
	metric := inAnyUnit(ReadMetric("value", e.Value.String(), unit))
	metric.Better = directionOf(e.Unit, metric.Unit)
	return metric
}

// isActionReport accepts a list that has nothing that the format lacks, and some sign of being about performance.
func isActionReport(text []byte) bool {
	var entries []actionEntry
	if unmarshalStrictly(text, &entries) != nil {
		return false
	}
	isIncomplete := func(e actionEntry) bool { return e.Name == "" || e.Value == "" }
	isTypical := func(e actionEntry) bool { return e.Range != nil || e.Extra != nil || e.metric().Better != "" }
	return !slices.ContainsFunc(entries, isIncomplete) && slices.ContainsFunc(entries, isTypical)
}

type actionBenchmark struct {
	// better is set if the user has said it. The action has it in the workflow, and not in the file.
	better v1alpha1.Direction
}

func (actionBenchmark) line(string, *output) {}

func (p actionBenchmark) document(text []byte, out *output) error {
	var entries []actionEntry
	if err := json.Unmarshal(text, &entries); err != nil {
		return err
	}
	for _, entry := range entries {
		metric := entry.metric()
		metric.Better = cmp.Or(p.better, metric.Better)
		labels := []string{memberLabel, entry.Name, "unit", entry.Unit}
		if metric.Better != "" {
			out.addHeadline(metric, labels...)
			continue
		}
		metric.Name = "value_without_direction"
		out.addOther(metric, labels...)
	}
	return nil
}

func (actionBenchmark) end(out *output) {
	out.dropNeedlessLabels("unit")
	if len(out.others) > 0 && !out.chooseHeadline() {
		out.fail("the units do not say whether more is better: " +
			"use the parser customSmallerIsBetter or customBiggerIsBetter")
	}
}
