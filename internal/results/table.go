package results

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/quietbench/quietbench/internal/logs/parse"
)

// table is a scenario as cells, for a terminal or for Markdown.
type table struct {
	title string
	// rows has the header first.
	rows  [][]string
	notes []string
}

// Measure says what the scenario's values are.
func (s *Scenario) Measure() string {
	if s.Metric == "" {
		return "no results"
	}
	measure := fmt.Sprintf("%s, %s is better", s.Metric, s.Better)
	if points := s.Variants[0].Points; len(points) > 0 && points[0].Run.Parser == parse.None {
		measure += " (how long the run took, as no tool's log was read)"
	}
	return measure
}

// Short drops from a variant's name the values that the whole scenario shares.
func (s *Scenario) Short(variant string) string {
	variant, earlier := strings.CutSuffix(variant, earlierSuffix)
	shared := strings.Split(s.Name, ",")
	own := slices.DeleteFunc(strings.Split(variant, ","), func(part string) bool { return slices.Contains(shared, part) })
	short := cmp.Or(strings.Join(own, ","), variant, "default")
	if earlier {
		short += earlierSuffix
	}
	return short
}

// Summary writes a variant's median and its interval.
func (s *Scenario) Summary(v Variant) (median, interval string) {
	median, interval = "-", "-"
	if v.Median != nil {
		median = FormatValue(*v.Median, s.Unit)
	}
	if v.Low != nil && v.High != nil {
		low, high := FormatValue(*v.Low, s.Unit), FormatValue(*v.High, s.Unit)
		if digits, unit, ok := strings.Cut(low, " "); ok && strings.HasSuffix(high, " "+unit) {
			low = digits
		}
		interval = low + " to " + high
	}
	return median, interval
}

// Warnings has those of the comparisons, each said once.
func (s *Scenario) Warnings() []string {
	return s.notes(func(c *Comparison) []string { return c.Warnings })
}

// notes names the variants that each text applies to.
func (s *Scenario) notes(of func(*Comparison) []string) []string {
	type note struct{ variant, text string }
	var all []note
	for _, v := range s.Variants {
		if c := v.Comparison; c != nil {
			for _, text := range of(c) {
				if text != "" {
					all = append(all, note{s.Short(v.Name), text})
				}
			}
		}
	}
	var notes []string
	for _, same := range GroupBy(all, func(n note) string { return n.text }) {
		notes = append(notes, someOf(Distinct(same, func(n note) string { return n.variant }))+": "+same[0].text)
	}
	return notes
}

func (s *Scenario) table() table {
	t := table{title: strings.TrimPrefix(s.Name+": "+s.Measure(), ": "), rows: [][]string{{"Variant", "Runs", "Median", "95% interval", "Change", "Verdict"}}}
	t.notes = append(s.notes(func(c *Comparison) []string { return []string{c.Doubt()} }), s.Warnings()...)
	for _, v := range s.Variants {
		runs := strconv.Itoa(v.Runs)
		if v.Failed > 0 {
			runs += fmt.Sprintf(", %d failed", v.Failed)
		}
		if v.Disturbed > 0 {
			runs += fmt.Sprintf(", %d disturbed", v.Disturbed)
		}
		change, verdict := "-", "baseline"
		if c := v.Comparison; c != nil {
			change, verdict = c.Change(), string(c.Verdict)
		}
		median, interval := s.Summary(v)
		t.rows = append(t.rows, []string{cmp.Or(v.Name, "default"), runs, median, interval, change, verdict})
	}
	if !slices.ContainsFunc(s.Variants, func(v Variant) bool { return v.Comparison != nil }) {
		for i, row := range t.rows {
			t.rows[i] = row[:len(row)-2]
		}
	}
	for _, n := range s.Nodes {
		if n.Outlier {
			t.notes = append(t.notes, fmt.Sprintf("node %s is an outlier: %s from the median, in %s", n.Name, FormatChange(n.Relative), Count(n.Runs, "run")))
		}
	}
	if len(s.Search) > 0 {
		t.notes = append(t.notes, "the tuner's search is not counted here: "+Count(len(s.Search), "run"))
	}
	if s.Tuning != nil {
		t.notes = append(t.notes, s.Tuning.Describe())
	}
	return t
}

// nodeTable lists every node, if the runs were pinned to test the nodes.
func (s *Scenario) nodeTable() (table, bool) {
	t := table{title: strings.TrimPrefix(s.Name+": by node", ": "), rows: [][]string{{"Node", "Runs", "From the median", "Outlier"}}}
	for _, n := range s.Nodes {
		outlier := "-"
		if n.Outlier {
			outlier = "yes"
		}
		t.rows = append(t.rows, []string{n.Name, strconv.Itoa(n.Runs), FormatChange(n.Relative), outlier})
	}
	return t, slices.ContainsFunc(s.Variants[0].Points, func(p Point) bool { return p.Run.Node != "" })
}

func (d *Document) tables() []table {
	var tables []table
	for _, s := range d.Scenarios {
		t := s.table()
		// Scenarios of one variant each read better as one table.
		if last := len(tables) - 1; len(s.Variants) == 1 && s.Variants[0].Comparison == nil {
			if t.title = s.Measure(); last >= 0 && tables[last].title == t.title && len(t.notes) == 0 {
				tables[last].rows = append(tables[last].rows, t.rows[1])
				continue
			}
		}
		tables = append(tables, t)
	}
	for _, s := range d.Scenarios {
		if t, ok := s.nodeTable(); ok {
			tables = append(tables, t)
		}
	}
	return tables
}

// WriteTable prints the summaries and comparisons for a terminal.
func (d *Document) WriteTable(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, t := range d.tables() {
		fmt.Fprintln(out, Printable(t.title))
		for i, row := range t.rows {
			line := joinCells(row, Printable, "\t")
			if i == 0 {
				line = strings.ToUpper(line)
			}
			fmt.Fprintln(out, line)
		}
		for _, note := range t.notes {
			fmt.Fprintln(out, "  *", Printable(note))
		}
		fmt.Fprintln(out)
	}
	headline, _ := d.Headline()
	fmt.Fprintln(out, Printable(headline))
	return out.Flush()
}

// WriteMarkdown prints the same for a pull request.
func (d *Document) WriteMarkdown(w io.Writer) error {
	var out strings.Builder
	headline, _ := d.Headline()
	fmt.Fprintf(&out, "### %s\n\n**%s**\n", EscapeMarkdown(d.Name), EscapeMarkdown(headline))
	for _, t := range d.tables() {
		fmt.Fprintf(&out, "\n#### %s\n\n", EscapeMarkdown(t.title))
		for i, row := range t.rows {
			fmt.Fprintf(&out, "| %s |\n", joinCells(row, EscapeMarkdown, " | "))
			if i == 0 {
				fmt.Fprintf(&out, "| --- |%s\n", strings.Repeat(" ---: |", len(row)-1))
			}
		}
		if len(t.notes) > 0 {
			fmt.Fprintf(&out, "\n- %s\n", joinCells(t.notes, EscapeMarkdown, "\n- "))
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func joinCells(cells []string, escape func(string) string, separator string) string {
	escaped := make([]string, len(cells))
	for i, cell := range cells {
		escaped[i] = escape(cell)
	}
	return strings.Join(escaped, separator)
}

// An empty comment after @ and # keeps a forge from making a mention or a link.
var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@<!-- -->", "#", `\#<!-- -->`, "://", `:<!-- -->//`)

// EscapeMarkdown makes text show as it is.
func EscapeMarkdown(text string) string { return markdownEscaper.Replace(Printable(text)) }
