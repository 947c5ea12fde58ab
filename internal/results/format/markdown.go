package format

import (
	"fmt"
	"io"
	"strings"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
)

// writeMarkdown prints the summaries and comparisons as a comment for a pull request.
func writeMarkdown(w io.Writer, doc *results.Document, _ Options) error {
	headline, _ := doc.Headline()
	return writeMarkdownTables(w, doc.Name, headline, tablesOf(doc))
}

func writeMarkdownTables(w io.Writer, name, headline string, tables []table) error {
	var out strings.Builder
	fmt.Fprintf(&out, "### %s\n\n**%s**\n", EscapeMarkdown(name), EscapeMarkdown(headline))
	for _, t := range tables {
		if len(t.header) > 0 {
			fmt.Fprintf(&out, "\n#### %s\n\n", EscapeMarkdown(t.title))
			fmt.Fprintf(&out, "| %s |\n", joinCells(t.header, EscapeMarkdown, " | "))
			fmt.Fprintf(&out, "| --- |%s\n", strings.Repeat(" ---: |", len(t.header)-1))
		}
		for _, row := range t.rows {
			fmt.Fprintf(&out, "| %s |\n", joinCells(row, EscapeMarkdown, " | "))
		}
		if len(t.notes) > 0 {
			fmt.Fprintf(&out, "\n- %s\n", joinCells(t.notes, EscapeMarkdown, "\n- "))
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// An empty comment after @ and # keeps GitHub and GitLab from making a mention or a link.
var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@<!-- -->", "#", `\#<!-- -->`, "://", `:<!-- -->//`)

// EscapeMarkdown makes text show as it is.
func EscapeMarkdown(text string) string { return markdownEscaper.Replace(humanize.Printable(text)) }
