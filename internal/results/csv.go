package results

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// sheet is the rows below a CSV's header.
type sheet struct {
	separator rune
	columns   map[string]int
	rows      []row
}

type row struct {
	line  int
	cells []string
}

func (s *sheet) cell(r row, column string) string {
	i, ok := s.columns[column]
	if !ok || i >= len(r.cells) {
		return ""
	}
	cell := strings.TrimSpace(r.cells[i])
	if bare, ok := strings.CutPrefix(cell, "'"); ok && asText(bare) == cell {
		return bare
	}
	return cell
}

// findHeader skips whatever stands above the header, and learns the separator from it.
func findHeader(text string) (s *sheet, header []string, linesAbove int, rest string) {
	const maxLinesAbove = 100
	for ; text != "" && linesAbove <= maxLinesAbove; linesAbove++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		for _, separator := range ",;\t|" {
			header, _ := newCSVReader(strings.ToLower(line), separator).Read()
			columns := map[string]int{}
			for i := range header {
				header[i] = strings.TrimSpace(header[i])
				columns[header[i]] = i
			}
			if slices.Contains(header, "variant") && slices.Contains(header, "value") {
				return &sheet{separator: separator, columns: columns}, header, linesAbove, text
			}
		}
	}
	return nil, nil, 0, ""
}

func newCSVReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

func readSheet(text string) (*sheet, error) {
	s, header, above, rest := findHeader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	if s == nil {
		return nil, errors.New("found neither saved results nor a CSV header with the columns variant, block and value")
	}
	for i, name := range header {
		if name != "" && s.columns[name] != i {
			return nil, fmt.Errorf("line %d: the column %q appears twice", above+1, name)
		}
	}
	// The blank lines make the reader count lines as the file does.
	reader := newCSVReader(strings.Repeat("\n", above+1)+rest, s.separator)
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return s, nil
		}
		if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		r := row{line, cells}
		switch {
		case blank(cells), strings.EqualFold(s.cell(r, "value"), "value"):
			// An empty row, or the header again where two files were joined.
		case len(cells) > len(header) && !blank(cells[len(header):]):
			return nil, fmt.Errorf("line %d has more cells than the header: quote a value that has a %q in it", line, s.separator)
		case s.cell(r, "variant") == "" && !s.exported():
			return nil, fmt.Errorf("line %d names no variant", line)
		case len(cells) == 1:
			return nil, fmt.Errorf("line %d has only one cell, %q: remove it if it is a note", line, cells[0])
		default:
			s.rows = append(s.rows, r)
		}
	}
}

// exported recognizes what WriteCSV wrote. A user's own file may have trials, but hardly holds.
func (s *sheet) exported() bool {
	_, ok := s.columns["hold"]
	return ok
}

func blank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }

func namesTotal(cell string) bool {
	return slices.Contains([]string{"total", "sum", "mean", "average"}, strings.ToLower(cell))
}

// checkRows refuses slips of the hand that would otherwise become variants of their own.
func (s *sheet) checkRows() error {
	if s.exported() {
		return nil
	}
	hasBlocks := slices.ContainsFunc(s.rows, func(r row) bool { return s.cell(r, "block") != "" })
	spellings := map[string]string{}
	for i, r := range s.rows {
		variant := s.cell(r, "variant")
		if hasBlocks && s.cell(r, "block") == "" {
			return fmt.Errorf("line %d has no block, as the others do: give it one, or remove it if %q is a total", r.line, variant)
		}
		// A variant may well be called "sum", but then it has more rows than the last.
		isFooter := i == len(s.rows)-1 && spellings[strings.ToLower(variant)] == "" && namesTotal(variant)
		if isFooter || namesTotal(s.cell(r, "block")) {
			return fmt.Errorf("line %d looks like a total, not a run: remove it, or rename it", r.line)
		}
		folded := strings.TrimRight(strings.ToLower(norm.NFKC.String(variant)), ".")
		if first, ok := spellings[folded]; ok && first != variant {
			return fmt.Errorf("line %d: the variants %+q and %+q look alike: spell them the same, or rename one", r.line, first, variant)
		}
		spellings[folded] = variant
	}
	return nil
}
