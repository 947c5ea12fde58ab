package parse

import (
	"encoding/csv"
	"slices"
	"strings"
)

// startsWith returns a test for any of the prefixes.
func startsWith(prefixes ...string) func(string) bool {
	return func(line string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(line, p) })
	}
}

// contains returns a test for any of the parts.
func contains(parts ...string) func(string) bool {
	return func(line string) bool {
		return slices.ContainsFunc(parts, func(p string) bool { return strings.Contains(line, p) })
	}
}

// keyValue splits a line at the first sep, and trims both sides.
func keyValue(line, sep string) (key, value string) {
	key, value, _ = strings.Cut(line, sep)
	return strings.TrimSpace(key), strings.TrimSpace(value)
}

func firstField(s string) string {
	field, _, _ := strings.Cut(s, " ")
	return field
}

func startsWithDigit(s string) bool { return s != "" && '0' <= s[0] && s[0] <= '9' }

// numericRow returns the fields of a line that starts with a whole number and
// has another number after it, or nil.
func numericRow(line string) []string {
	if !startsWithDigit(line) {
		return nil
	}
	fields := strings.Fields(line)
	if len(fields) < 2 || strings.Trim(fields[0], "0123456789") != "" || !startsWithDigit(fields[1]) {
		return nil
	}
	return fields
}

// tableCells returns the cells of a whole row of a Markdown table, or nil. The first bar may be missing.
func tableCells(line string) []string {
	row, isWhole := strings.CutSuffix(line, "|")
	if !isWhole {
		return nil
	}
	const escapedBar = "\x00"
	row = strings.ReplaceAll(strings.TrimPrefix(row, "|"), `\|`, escapedBar)
	cells := strings.Split(row, "|")
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(strings.TrimSpace(cell), escapedBar, "|")
	}
	return cells
}

// isRule reports whether a line only draws a table.
func isRule(line string) bool { return strings.Trim(line, "|-: ") == "" }

// csvCells returns the cells of a line of CSV, or nil.
func csvCells(line string) []string {
	cells, err := csv.NewReader(strings.NewReader(line)).Read()
	if err != nil {
		return nil
	}
	return cells
}

// jobAborted accepts what MPI launchers, shells and Python print when a process dies.
var jobAborted = contains("MPI_ABORT was invoked", "BAD TERMINATION OF ONE OF", "exited on signal",
	"Primary job  terminated normally, but", "exited with non-zero status", "An error occurred in MPI_",
	"Segmentation fault", "terminate called after throwing", "Traceback (most recent call last)")
