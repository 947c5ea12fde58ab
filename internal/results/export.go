package results

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// formulaStart has the characters that make a spreadsheet run a cell.
const formulaStart = "=+-@\t\r"

// asText protects a cell with the apostrophe that Read takes off again.
func asText(cell string) string {
	if bare := strings.TrimLeft(cell, "'"); bare != "" && strings.ContainsAny(bare[:1], formulaStart) {
		return "'" + cell
	}
	return cell
}

// WriteCSV prints a row for each finished run that was made to be compared, or
// with allMetrics for each of its metrics. Only runs that count have a value.
func (d *Document) WriteCSV(w io.Writer, allMetrics bool) error {
	rows := [][]string{{"variant", "block", "value", "unit", "metric", "better", "scenario", "baseline",
		"outcome", "reason", "trial", "hold", "node", "kernel", "cpu", "image", "start"}}
	for i := range d.Runs {
		r := &d.Runs[i]
		if !r.Compared() || r.Outcome == "" {
			continue
		}
		block, start := "", ""
		if r.Block != noBlock {
			block = cmp.Or(r.BlockName, strconv.Itoa(int(r.Block)))
		}
		if r.StartTime != nil {
			start = r.StartTime.UTC().Format(time.RFC3339)
		}
		images := containerFacts(r, func(c v1alpha1.ContainerRecord) string { return cmp.Or(c.ImageID, c.Image) })
		for _, m := range d.exported(r, allMetrics) {
			row := []string{r.Variant, block, "", m.Unit, MetricID(m), string(m.Better), r.Scenario, r.Baseline,
				string(r.Outcome), r.Reason, r.Name, r.Hold.ID, r.Place(),
				strings.Join(kernels(r), " + "), strings.Join(cpuModels(r), " + "), strings.Join(images, " + "), start}
			for i := range row {
				row[i] = asText(row[i])
			}
			if m.Name != "" {
				row[2] = strconv.FormatFloat(m.Value, 'f', -1, 64)
			}
			rows = append(rows, row)
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// exported returns the chosen metric first, or one without a name if the run does not count.
func (d *Document) exported(r *Run, all bool) []v1alpha1.Metric {
	chosen, ok := r.Metric(d.Metric)
	if !ok || r.Outcome != v1alpha1.OutcomeSucceeded {
		return []v1alpha1.Metric{{}}
	}
	metrics := []v1alpha1.Metric{chosen}
	for _, m := range r.Metrics {
		if all && MetricID(m) != MetricID(chosen) {
			metrics = append(metrics, m)
		}
	}
	return metrics
}

// WriteGoBenchmarks prints the runs that count in Go's benchmark format. Each
// axis is a key of the name, so "benchstat -col /profile" compares profiles.
func (d *Document) WriteGoBenchmarks(w io.Writer) error {
	var out strings.Builder
	declared := map[string]bool{}
	for _, s := range d.Scenarios {
		unit := cmp.Or(map[string]string{"s": "sec/op", "bytes": "B/op", "bytes/s": "B/s", "1/s": "ops/s"}[s.Unit], s.Unit, s.Metric)
		unit = strings.Join(strings.Fields(unit), "_")
		if unit != "" && !declared[unit] {
			declared[unit] = true
			fmt.Fprintf(&out, "Unit %s better=%s\n", unit, s.Better)
		}
		for _, v := range s.Variants {
			for _, p := range v.Points {
				// Without the -1, the 12 of build=pr-12 would be read as a number of CPUs.
				fmt.Fprintf(&out, "Benchmark%s-1 1 %g %s\n", goName(d.Name, v.Name), p.Value, unit)
			}
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func goName(benchmark, variant string) string {
	if variant != "" && !strings.Contains(variant, "=") {
		variant = "variant=" + variant
	}
	name := []rune(strings.TrimSuffix(cmp.Or(benchmark, "results")+","+variant, ","))
	for i, r := range name {
		switch {
		case i == 0:
			name[i] = unicode.ToUpper(r)
		case r == ',':
			name[i] = '/'
		case r == '/' || unicode.IsSpace(r) || unicode.IsControl(r):
			name[i] = '_'
		}
	}
	return string(name)
}
