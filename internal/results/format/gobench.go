package format

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/variant"
)

// goUnits has the names that Go's benchmarks use for our base units.
var goUnits = map[string]string{"s": "sec/op", "bytes": "B/op", "bytes/s": "B/s", "1/s": "ops/s"}

// writeGoBenchmarks prints the runs that count in Go's benchmark format. Each
// axis is a key of the name, so "benchstat -col /profile" compares profiles.
func writeGoBenchmarks(w io.Writer, doc *results.Document, _ Options) error {
	var out strings.Builder
	declared := map[string]bool{}
	for _, s := range doc.Results() {
		unit := cmp.Or(goUnits[s.Unit], s.Unit, s.Metric)
		unit = strings.Join(strings.Fields(unit), "_")
		if unit != "" && !declared[unit] {
			declared[unit] = true
			fmt.Fprintf(&out, "Unit %s better=%s\n", unit, s.Better)
		}
		for _, v := range s.Variants {
			name := goName(doc.Name, v.Key, slices.Concat(scenarioKey(s, &v), resultKey(doc, s)))
			for _, p := range v.Points {
				// Without the -1, the 12 of build=pr-12 would be read as a number of CPUs.
				fmt.Fprintf(&out, "Benchmark%s-1 1 %g %s\n", name, p.Value, unit)
			}
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// scenarioKey names a scenario that the variant's own name lacks, as in a user's CSV file.
func scenarioKey(s *results.Scenario, v *results.Variant) variant.Key {
	if v.Key.Includes(s.Key) {
		return nil
	}
	return variant.Key{{Axis: "scenario", Value: s.Name}}
}

// resultKey tells a scenario's results apart. It is empty if each scenario has only one.
func resultKey(doc *results.Document, s *results.Scenario) variant.Key {
	if len(doc.MoreResults) == 0 {
		return nil
	}
	key := variant.Key{{Axis: "metric", Value: s.Metric}}
	for _, label := range slices.Sorted(maps.Keys(s.Labels)) {
		key = append(key, variant.Part{Axis: label, Value: s.Labels[label]})
	}
	return key
}

func goName(benchmark string, key, more variant.Key) string {
	hasAxes := slices.ContainsFunc(key, func(part variant.Part) bool { return part.Axis != "" })
	if len(key) > 0 && !hasAxes {
		key = variant.Key{{Axis: "variant", Value: key.String()}}
	}
	// Go takes a name for a benchmark's only if it does not start with a lower-case letter.
	title := []rune(cmp.Or(benchmark, "results"))
	title[0] = unicode.ToUpper(title[0])
	parts := []string{string(title)}
	for _, part := range slices.Concat(key, more) {
		parts = append(parts, part.String())
	}
	return joinCells(parts, escapeGoName, "/")
}

// escapeGoName replaces the characters that would end a name or one of its keys.
func escapeGoName(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '/' || unicode.IsSpace(r) || unicode.IsControl(r) {
			return '_'
		}
		return r
	}, text)
}
