package format

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	missingValues = []string{"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}
	// numberMarks drops the marks that can only group digits, and replaces the typographic minus sign.
	numberMarks = strings.NewReplacer(" ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "", "−", "-")

	withDecimalPoint = notation{
		pattern: regexp.MustCompile(`^[+-]?(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d*)?(?:e[+-]?\d+)?$`),
		toGo:    strings.NewReplacer(",", ""),
	}
	withDecimalComma = notation{
		pattern: regexp.MustCompile(`^[+-]?(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?(?:e[+-]?\d+)?$`),
		toGo:    strings.NewReplacer(".", "", ",", "."),
	}
)

// notation is a way to write numbers.
type notation struct {
	pattern *regexp.Regexp
	toGo    *strings.Replacer
}

// read rewrites the numbers in Go's syntax, and a missing one as "". firstUnreadable is -1 if all are in this notation.
func (n notation) read(texts []string) (values []string, firstUnreadable int) {
	values = make([]string, len(texts))
	for i, text := range texts {
		if slices.Contains(missingValues, text) {
			continue
		}
		values[i] = n.toGo.Replace(text)
		if _, err := strconv.ParseFloat(values[i], 64); err != nil || !n.pattern.MatchString(text) {
			return nil, i
		}
	}
	return values, -1
}

// values reads the value column in the one notation that fits all of it.
func (s *sheet) values() ([]string, error) {
	texts := make([]string, len(s.rows))
	for i, r := range s.rows {
		texts[i] = numberMarks.Replace(strings.ToLower(s.cell(r, "value")))
	}
	byPoint, notByPoint := withDecimalPoint.read(texts)
	byComma, notByComma := withDecimalComma.read(texts)
	switch {
	case notByPoint >= 0 && notByComma >= 0:
		return nil, s.badValue(max(notByPoint, notByComma),
			"is not a number, or has another decimal mark than those above it")
	case notByPoint >= 0:
		return byComma, nil
	case notByComma >= 0:
		return byPoint, nil
	}

	// Both notations fit, so every mark has three digits after it. Spreadsheets
	// separate cells by semicolons where the decimal mark is a comma.
	expected, decimalMark, otherMark := byPoint, ".", ","
	if s.separator == ';' {
		expected, decimalMark, otherMark = byComma, ",", "."
	}
	hasOtherMark := func(text string) bool { return strings.Contains(text, otherMark) }
	lacksOtherMark := func(text string) bool { return !hasOtherMark(text) && !slices.Contains(missingValues, text) }
	first := slices.IndexFunc(texts, hasOtherMark)
	if first < 0 {
		return expected, nil
	}
	if slices.ContainsFunc(texts, lacksOtherMark) {
		return nil, s.badValue(first, fmt.Sprintf(
			"may have a decimal mark or a thousands separator: write decimals with %q and no separators", decimalMark))
	}
	// Every value has the mark, so either notation gives the same ratios.
	return byPoint, nil
}

func (s *sheet) badValue(row int, problem string) error {
	return fmt.Errorf("line %d: the value %q %s", s.rows[row].line, s.cell(s.rows[row], "value"), problem)
}
