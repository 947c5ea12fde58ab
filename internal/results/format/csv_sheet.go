package format

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/text/unicode/norm"
)

const (
	separators = ",;\t|"
	// maxTitleLines bounds the lines above the header.
	maxTitleLines = 100
)

// sheet is a CSV file as a spreadsheet saves it: a header, and the rows below it.
type sheet struct {
	separator rune
	// names are those of the columns, and header has them in lower case.
	names, header []string
	headerLine    int
	// columns has the position of each name in header.
	columns map[string]int
	rows    []row
	// wasWide is true if the file has a column for each variant.
	wasWide bool
	// namesBuilds is true if the file calls its column of variants "build".
	namesBuilds bool
}

type row struct {
	line  int
	cells []string
}

// cell is empty if the sheet or the row lacks the column.
func (s *sheet) cell(r row, column string) string {
	i, ok := s.columns[column]
	if !ok || i >= len(r.cells) {
		return ""
	}
	return unescapeFormula(strings.TrimSpace(r.cells[i]))
}

// ignoredCells returns the row's cells that are not empty, in the columns that nothing reads.
func (s *sheet) ignoredCells(r row) map[string]string {
	var cells map[string]string
	for _, column := range s.header {
		isRead := slices.Contains(csvHeader, column) || slices.Contains(fleetHeader, column) || column == "benchmark"
		if text := s.cell(r, column); !isRead && column != "" && text != "" {
			cells = lo.Assign(cells, map[string]string{column: text})
		}
	}
	return cells
}

// writtenByUs recognizes what writeCSV wrote. A user's own file may have a trial column, but no hold column.
func (s *sheet) writtenByUs() bool {
	_, ok := s.columns["hold"]
	return ok
}

// headerTest reports whether a line's cells, in lower case, are a header. It also gets those of the next line.
type headerTest func(names, below []string) bool

func hasRunPerRow(names, _ []string) bool {
	return lo.Some(names, []string{"variant", "build", "node"}) && slices.Contains(names, "value")
}

func readSheet(text string, isHeader headerTest) (*sheet, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	s, body := findHeader(text, isHeader)
	if s == nil {
		return nil, errUnknownFormat
	}
	for i, name := range s.header {
		if name != "" && s.columns[name] != i {
			return nil, fmt.Errorf("line %d: the column %q appears twice", s.headerLine, name)
		}
	}
	// The blank lines make the reader count lines as the file does.
	reader := newCSVReader(strings.Repeat("\n", s.headerLine)+body, s.separator)
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return s, nil
		}
		if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		if err := s.addRow(row{line: line, cells: cells}); err != nil {
			return nil, err
		}
	}
}

// findHeader skips whatever stands above the header, and learns the separator from it. The sheet is nil without one.
func findHeader(text string, isHeader headerTest) (s *sheet, body string) {
	for number := 1; text != "" && number <= maxTitleLines+1; number++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		next, _, _ := strings.Cut(strings.TrimLeft(text, "\n"), "\n")
		for _, separator := range separators {
			header := cellsOf(strings.ToLower(line), separator)
			if isHeader(header, cellsOf(next, separator)) {
				s = &sheet{separator: separator, names: cellsOf(line, separator), header: header, headerLine: number}
				s.readBuildsAsVariants()
				s.indexColumns()
				return s, text
			}
		}
	}
	return nil, ""
}

// cellsOf gives no cells for a line that is not CSV.
func cellsOf(line string, separator rune) []string {
	cells, _ := newCSVReader(line, separator).Read()
	return lo.Map(cells, func(cell string, _ int) string { return strings.TrimSpace(cell) })
}

func (s *sheet) indexColumns() {
	s.columns = map[string]int{}
	for i, name := range s.header {
		s.columns[name] = i
	}
}

func newCSVReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// addRow skips an empty row, and the header where it comes again because two files were joined.
func (s *sheet) addRow(r row) error {
	repeatsHeader := strings.EqualFold(s.cell(r, "value"), "value") || slices.Equal(r.cells, s.names)
	switch {
	case blank(r.cells), repeatsHeader:
		return nil
	case len(r.cells) > len(s.header) && !blank(r.cells[len(s.header):]):
		return fmt.Errorf("line %d has more cells than the header: quote a value that has a %q in it", r.line, s.separator)
	case !hasRunPerRow(s.header, nil):
		// Its columns may differ in length.
	case !lo.HasKey(s.columns, "variant") && s.cell(r, "node") == "":
		return fmt.Errorf("line %d names no node", r.line)
	case lo.HasKey(s.columns, "variant") && s.cell(r, "variant") == "" && !s.writtenByUs():
		return fmt.Errorf("line %d names no variant", r.line)
	case len(r.cells) == 1:
		return fmt.Errorf("line %d has only one cell, %q: remove it if it is a note", r.line, r.cells[0])
	}
	s.rows = append(s.rows, r)
	return nil
}

func blank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }

func namesTotal(cell string) bool {
	return slices.Contains([]string{"total", "sum", "mean", "average"}, strings.ToLower(cell))
}

// checkRows refuses totals and misspelled names, which would otherwise become variants of their own.
func (s *sheet) checkRows() error {
	if s.writtenByUs() {
		return nil
	}
	hasBlocks := slices.ContainsFunc(s.rows, func(r row) bool { return s.cell(r, "block") != "" })
	spellings := map[string]string{}
	for i, r := range s.rows {
		variant := s.cell(r, "variant")
		if hasBlocks && s.cell(r, "block") == "" {
			return fmt.Errorf("line %d has no block, as the others do: give it one, or remove it if %q is a total",
				r.line, variant)
		}
		// A variant may be called "sum", but then it also has rows before the last one.
		isFooter := i == len(s.rows)-1 && spellings[strings.ToLower(variant)] == "" && namesTotal(variant)
		if isFooter || namesTotal(s.cell(r, "block")) {
			return fmt.Errorf("line %d looks like a total, not a run: remove it, or rename it", r.line)
		}
		normalized := strings.TrimRight(strings.ToLower(norm.NFKC.String(variant)), ".")
		if first, ok := spellings[normalized]; ok && first != variant {
			return fmt.Errorf("line %d: the variants %+q and %+q look alike: spell them the same, or rename one",
				r.line, first, variant)
		}
		spellings[normalized] = variant
	}
	return nil
}
