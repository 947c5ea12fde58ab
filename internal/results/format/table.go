package format

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
)

// NewTable aligns tab-separated cells, as all of quietbench's tables are. The caller flushes it.
func NewTable(w io.Writer) *tabwriter.Writer {
	return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
}

// writeTable prints the summaries and comparisons for a terminal.
func writeTable(w io.Writer, doc *results.Document, _ Options) error {
	headline, _ := doc.Headline()
	return writeTables(w, headline, tablesOf(doc))
}

func writeTables(w io.Writer, headline string, tables []table) error {
	out := NewTable(w)
	for _, t := range tables {
		if len(t.header) > 0 {
			fmt.Fprintln(out, humanize.Printable(t.title))
			fmt.Fprintln(out, strings.ToUpper(joinCells(t.header, humanize.Printable, "\t")))
		}
		for _, row := range t.rows {
			fmt.Fprintln(out, joinCells(row, humanize.Printable, "\t"))
		}
		for _, note := range t.notes {
			fmt.Fprintln(out, "  *", humanize.Printable(note))
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out, humanize.Printable(headline))
	return out.Flush()
}
