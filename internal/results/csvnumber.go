package results

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	missingValues = []string{"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}
	// numberMarks drops the marks that can only group digits, and mends the minus sign.
	numberMarks = strings.NewReplacer(" ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "", "−", "-")

	withDecimalPoint = notation{regexp.MustCompile(`^[+-]?(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d*)?(?:e[+-]?\d+)?$`), strings.NewReplacer(",", "")}
	withDecimalComma = notation{regexp.MustCompile(`^[+-]?(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?(?:e[+-]?\d+)?$`), strings.NewReplacer(".", "", ",", ".")}
)

// notation is a way to write numbers.
type notation struct {
	pattern *regexp.Regexp
	toGo    *strings.Replacer
}

// read returns nil for each missing value, and the index of the first that it cannot read, or -1.
func (n notation) read(texts []string) (values []*float64, unreadable int) {
	values = make([]*float64, len(texts))
	for i, text := range texts {
		if slices.Contains(missingValues, text) {
			continue
		}
		value, err := strconv.ParseFloat(n.toGo.Replace(text), 64)
		if err != nil || !n.pattern.MatchString(text) {
			return nil, i
		}
		values[i] = &value
	}
	return values, -1
}

// values reads the value column in the one notation that fits all of it.
func (s *sheet) values() ([]*float64, error) {
	texts := make([]string, len(s.rows))
	for i, r := range s.rows {
		texts[i] = numberMarks.Replace(strings.ToLower(s.cell(r, "value")))
	}
	fault := func(i int, problem string) error {
		return fmt.Errorf("line %d: the value %q %s", s.rows[i].line, s.cell(s.rows[i], "value"), problem)
	}
	point, notPoint := withDecimalPoint.read(texts)
	comma, notComma := withDecimalComma.read(texts)
	switch {
	case notPoint >= 0 && notComma >= 0:
		return nil, fault(max(notPoint, notComma), "is not a number, or has another decimal mark than those above it")
	case notPoint >= 0:
		return comma, nil
	case notComma >= 0:
		return point, nil
	}
	// Every mark has three digits after it. Spreadsheets separate by semicolons
	// where the comma is decimal, which settles all but the other mark.
	expected, other, decimal := point, ",", "."
	if s.separator == ';' {
		expected, other, decimal = comma, ".", ","
	}
	marked := slices.IndexFunc(texts, func(t string) bool { return strings.Contains(t, other) })
	plain := slices.ContainsFunc(texts, func(t string) bool { return !slices.Contains(missingValues, t) && !strings.Contains(t, other) })
	switch {
	case marked < 0:
		return expected, nil
	case plain:
		return nil, fault(marked, fmt.Sprintf("may have a decimal mark or a thousands separator: write decimals with %q and no separators", decimal))
	case s.separator == ';':
		// All values are scaled alike, so no ratio depends on the choice.
		return point, nil
	}
	return expected, nil
}
