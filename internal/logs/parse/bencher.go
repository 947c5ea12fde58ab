package parse

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

var bencherTool = &tool{
	name:        "bencher-metric-format",
	aliases:     []string{"bmf"},
	newParser:   func() parser { return bencher{} },
	detectJSON:  func(text []byte) bool { return bencherStart.Match(text[:min(len(text), 4*maxText)]) },
	confirmJSON: hasBencherMeasure,
	rank:        1,
}

var bencherStart = regexp.MustCompile(`^\{\s*"(?:[^"\\]|\\.)*"\s*:\s*\{\s*"[^"]*"\s*:\s*\{\s*"(?:lower_|upper_)?value"`)

// bencherUnits has the units of Bencher's built-in measures. The file has none.
var bencherUnits = map[string]string{
	"latency": "ns", "throughput": perSecond, "build-time": seconds, "file-size": byteCount,
	"instructions": "", "estimated-cycles": "",
}

// bencherReport has the measures of each benchmark.
type bencherReport map[string]map[string]struct {
	Value *float64 `json:"value"`
	Lower *float64 `json:"lower_value"`
	Upper *float64 `json:"upper_value"`
}

// hasBencherMeasure accepts a document that has a built-in measure, and nothing that the format lacks.
func hasBencherMeasure(text []byte) bool {
	var report bencherReport
	if unmarshalStrictly(text, &report) != nil {
		return false
	}
	for _, measures := range report {
		for name := range measures {
			if _, ok := bencherUnits[name]; ok {
				return true
			}
		}
	}
	return false
}

func unmarshalStrictly[T any](text []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

type bencher struct{}

func (bencher) line(string, *output) {}

func (bencher) document(text []byte, out *output) error {
	var report bencherReport
	if err := json.Unmarshal(text, &report); err != nil {
		return err
	}
	for _, benchmark := range slices.Sorted(maps.Keys(report)) {
		for _, name := range slices.Sorted(maps.Keys(report[benchmark])) {
			value := report[benchmark][name].Value
			if value == nil || name == "" {
				out.fail(benchmark + " has a measure without a name or a value")
				continue
			}
			metric := newMetric(name, *value, bencherUnits[name])
			metric.Better = directionOf(name, metric.Unit)
			out.addOther(metric, memberLabel, benchmark)
		}
	}
	return nil
}

func (bencher) end(out *output) {
	order := map[string]int{"latency": -2, "throughput": -1}
	slices.SortStableFunc(out.others, func(a, b v1alpha1.Metric) int {
		return cmp.Compare(order[a.Name], order[b.Name])
	})
	if len(out.others) > 0 && !out.chooseHeadline() {
		out.fail("nothing says whether more " + out.others[0].Name + " is better: read it as a custom metric")
	}
}
