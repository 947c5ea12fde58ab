package format

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/text/width"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

var (
	// describingColumns say what a row is, in a file with a column for each variant.
	describingColumns = []string{"block", "scenario", "benchmark", "metric", "unit", "better", "node"}
	// countingColumns number the rows. They do not make a row a block.
	countingColumns = []string{"", "#", "i", "id", "index", "iteration", "rep", "repetition", "run", "sample", "trial"}

	nameWithTimeUnit = regexp.MustCompile(`^(.*\S)[ _](ns|us|µs|ms|s|sec|seconds)$`)
	nameWithUnit     = regexp.MustCompile(`^(.*\S)\s*[(\[]([^()\[\]]+)[)\]]$`)
	numberCell       = regexp.MustCompile(`^[+−-]?\.?\d[\d.,'’ \x{a0}\x{202f}]*([eE][+-]?\d+)?$`)
)

func isNumber(cell string) bool { return numberCell.MatchString(strings.TrimSpace(cell)) }

// hasColumnPerVariant is a headerTest for a line that names several columns, with numbers below them.
func hasColumnPerVariant(names, below []string) bool {
	isValue := func(cell string) bool {
		_, unit, err := parse.Quantity(cell)
		return isNumber(cell) || strings.EqualFold(cell, "NA") || (err == nil && parse.IsKnownUnit(unit))
	}
	named := lo.Compact(names)
	return len(named) >= 2 && !slices.ContainsFunc(named, isNumber) && slices.ContainsFunc(below, isValue)
}

// variantColumns returns the positions of the columns that are variants.
func (s *sheet) variantColumns() []int {
	return lo.Filter(lo.Range(len(s.header)), func(i, _ int) bool {
		return !slices.Contains(describingColumns, s.header[i]) && !s.countsRows(i)
	})
}

func (s *sheet) countsRows(column int) bool {
	isWhole := func(cell string) bool { return strings.Trim(cell, "0123456789") == "" }
	return slices.Contains(countingColumns, s.header[column]) && lo.EveryBy(s.filledCells(column), isWhole)
}

// filledCells goes by position, since several columns may lack a name.
func (s *sheet) filledCells(column int) []string {
	cellOf := func(r row, _ int) string { return strings.TrimSpace(lo.NthOrEmpty(r.cells, column)) }
	return lo.Compact(lo.Map(s.rows, cellOf))
}

// stacked turns a sheet with a column for each variant into one with a row for each run.
func (s *sheet) stacked() (*sheet, error) {
	if err := s.checkHasNoTotal(); err != nil {
		return nil, err
	}
	if slices.Contains(s.header, "variant") {
		return nil, errors.New(`there is a column "variant", and none named "value"`)
	}
	described := lo.Without(describingColumns, "unit", "better")
	header := slices.Concat(described, []string{"unit", "better", "variant", "value"})
	long := &sheet{separator: s.separator, header: header, wasWide: true}
	long.indexColumns()
	better, err := s.directionByNames()
	if err != nil {
		return nil, err
	}
	for _, column := range s.variantColumns() {
		if err := s.checkIsVariant(column); err != nil {
			return nil, err
		}
		variant, unit := splitUnit(s.names[column])
		for _, r := range s.rows {
			if value := s.cell(r, s.header[column]); value != "" {
				cells := lo.Map(described, func(name string, _ int) string { return s.cell(r, name) })
				cells = append(cells, cmp.Or(unit, s.cell(r, "unit")), cmp.Or(s.cell(r, "better"), better), variant, value)
				long.rows = append(long.rows, row{line: r.line, cells: cells})
			}
		}
	}
	return long, long.checkHasNoParameter()
}

// directionByNames is "lower" if columns without a unit are named like costs, and otherwise empty.
// It refuses columns whose units cannot be compared.
func (s *sheet) directionByNames() (string, error) {
	var better string
	columnByUnit := map[string]string{}
	for _, column := range s.variantColumns() {
		name, unit := splitUnit(s.names[column])
		metric := parse.ReadMetric(name, "1", cmp.Or(unit, s.cell(lo.FirstOrEmpty(s.rows), "unit")))
		columnByUnit[metric.Unit] = s.names[column]
		if metric.Unit == "" && metric.Better == v1alpha1.Lower {
			better = string(v1alpha1.Lower)
		}
	}
	if len(columnByUnit) > 1 {
		return "", fmt.Errorf("each column is taken for a variant, and these have different units: %s",
			humanize.FirstFew(slices.Sorted(maps.Values(columnByUnit))))
	}
	return better, nil
}

// splitUnit reads "old (ms)" and "old_ms". Other text in brackets is part of the name.
func splitUnit(header string) (name, unit string) {
	if match := nameWithTimeUnit.FindStringSubmatch(header); match != nil {
		return match[1], match[2]
	}
	if match := nameWithUnit.FindStringSubmatch(width.Fold.String(header)); match != nil && parse.IsKnownUnit(match[2]) {
		return match[1], match[2]
	}
	return header, ""
}

const columnAdvice = "name it benchmark or scenario if it tells measurements apart, " +
	"block if it pairs the runs of a row, or remove it"

// checkIsVariant refuses a column that says what its rows are, because such rows must not be pooled.
func (s *sheet) checkIsVariant(column int) error {
	cells := s.filledCells(column)
	if s.header[column] == "" {
		return fmt.Errorf("column %d has no name: %s", column+1, columnAdvice)
	}
	if !slices.ContainsFunc(cells, isNumber) {
		return fmt.Errorf("the column %q has no numbers, so it is no variant: %s", s.names[column], columnAdvice)
	}
	return nil
}

// checkHasNoParameter refuses a stacked sheet if a variant seems to be a size, a count or a time of day.
func (s *sheet) checkHasNoParameter() error {
	texts, err := s.values()
	if err != nil {
		return err
	}
	var names []string
	values := map[string][]float64{}
	for i, r := range s.rows {
		value, err := strconv.ParseFloat(texts[i], 64)
		// The rows of other measurements may differ in any way.
		if err == nil && s.measurementOf(r) == s.measurementOf(s.rows[0]) {
			variant := s.cell(r, "variant")
			names = append(names, variant)
			values[variant] = append(values[variant], value)
		}
	}
	names = lo.Uniq(names)
	columns := lo.Map(names, func(name string, _ int) []float64 { return values[name] })
	for i, name := range names {
		if isParameter(columns, i) {
			return fmt.Errorf("the column %q looks like a parameter: %s; "+
				"if it is a variant, write the columns variant and value", name, columnAdvice)
		}
	}
	return nil
}

func (s *sheet) measurementOf(r row) [3]string {
	return [3]string{s.cell(r, "scenario"), s.cell(r, "benchmark"), s.cell(r, "metric")}
}

// isParameter guesses. Of two columns, both are likely to be variants. Of more, a wrong first one does most harm:
// it would be the baseline, and the true variants would never meet.
func isParameter(columns [][]float64, i int) bool {
	distinct := lo.Uniq(columns[i])
	isWhole := lo.EveryBy(distinct, func(x float64) bool { return x == math.Trunc(x) })
	doubles := isWhole && len(distinct) > 1 && slices.Max(distinct) >= 2*slices.Min(distinct)
	if len(columns) <= 2 || i > 0 {
		return doubles && slices.IsSorted(distinct)
	}
	isAlike := func(other []float64) bool {
		ratio := stats.Median(other).Median / stats.Median(columns[0]).Median
		return 0.1 < ratio && ratio < 10
	}
	isOnlyConstant := len(distinct) == 1 && len(lo.Uniq(columns[1])) > 1
	return doubles || isOnlyConstant || !slices.ContainsFunc(columns[1:], isAlike)
}

func (s *sheet) checkHasNoTotal() error {
	for _, r := range s.rows {
		if slices.ContainsFunc(r.cells, func(cell string) bool { return namesTotal(strings.TrimSpace(cell)) }) {
			return fmt.Errorf("line %d looks like a total, not a run: remove it", r.line)
		}
	}
	return nil
}
