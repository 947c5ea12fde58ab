package format

import (
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

var csvHeader = []string{
	"variant", "block", "value", "unit", "metric", "better", "scenario", "baseline",
	"outcome", "reason", "trial", "hold", "node", "kernel", "cpu", "image", "start", "resolution",
}

// writeCSV prints a row for each finished run that was made to be compared. Only runs that count have a value.
func writeCSV(w io.Writer, doc *results.Document, options Options) error {
	rows := [][]string{csvHeader}
	isFleet := doc.IsFleet()
	if isFleet {
		rows[0] = slices.Concat(csvHeader, fleetHeader)
	}
	hardware := results.HardwareOf(doc.Runs)
	for _, r := range lo.ToSlicePtr(runsToWrite(doc)) {
		isWanted := r.Compared() || r.Reason == results.ReasonNodeLeftOut
		if !isWanted || r.Outcome == "" {
			continue
		}
		for _, m := range metricsToWrite(r, doc.MetricsFor(r), options) {
			row := csvRow(r, m)
			if isFleet {
				row = append(row, fleetCells(r, hardware)...)
			}
			rows = append(rows, row)
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// metricsToWrite has the compared results first. For a run that does not count, it has one metric without a name.
func metricsToWrite(r *results.RunRecord, compared []v1alpha1.ComparedMetric, options Options) []v1alpha1.Metric {
	headline, ok := r.Metric(compared[0].MetricSelector)
	if !ok || r.Outcome != v1alpha1.OutcomeSucceeded {
		return []v1alpha1.Metric{{}}
	}
	var metrics []v1alpha1.Metric
	for _, selector := range compared {
		selector.Name = cmp.Or(selector.Name, headline.Name)
		metrics = append(metrics, r.Matching(selector.MetricSelector)...)
	}
	if options.AllMetrics {
		metrics = append(metrics, r.Matching(v1alpha1.MetricSelector{})...)
	}
	return lo.UniqBy(metrics, results.MetricID)
}

func csvRow(r *results.RunRecord, m v1alpha1.Metric) []string {
	var block, start, resolution string
	if m.Resolution != nil {
		resolution = strconv.FormatFloat(*m.Resolution, 'g', -1, 64)
	} else if m.Name != "" {
		resolution = strconv.FormatFloat(parse.LastDigit(m.Value), 'g', -1, 64)
	}
	if r.Block != results.NoBlock {
		block = cmp.Or(r.BlockName, strconv.Itoa(int(r.Block)))
	}
	if r.StartTime != nil {
		start = r.StartTime.UTC().Format(time.RFC3339)
	}
	row := []string{
		r.Variant, block, "", m.Unit, results.MetricID(m), string(m.Better), r.Scenario, r.Baseline,
		string(r.Outcome), r.Reason, r.Name, r.Hold.ID, r.NodeNames(),
		strings.Join(r.Kernels(), " + "), strings.Join(r.CPUModels(), " + "), strings.Join(r.Images(), " + "), start,
		resolution,
	}
	for i := range row {
		row[i] = escapeFormula(row[i])
	}
	// The value is filled in last, because a negative number must not be escaped.
	if m.Name != "" {
		row[slices.Index(csvHeader, "value")] = strconv.FormatFloat(m.Value, 'f', -1, 64)
	}
	return row
}

// formulaStart has the characters that make a spreadsheet evaluate a cell.
const formulaStart = "=+-@\t\r"

// escapeFormula puts an apostrophe before text that a spreadsheet would evaluate.
func escapeFormula(cell string) string {
	if bare := strings.TrimLeft(cell, "'"); bare != "" && strings.ContainsAny(bare[:1], formulaStart) {
		return "'" + cell
	}
	return cell
}

// unescapeFormula undoes escapeFormula.
func unescapeFormula(cell string) string {
	if bare, ok := strings.CutPrefix(cell, "'"); ok && escapeFormula(bare) == cell {
		return bare
	}
	return cell
}
