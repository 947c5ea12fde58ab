// Package format writes results in each format that `quietbench results -o`
// offers, exports them to Prometheus, and reads saved results and CSV files.
// A new output format is a file here and a row in writers. The HTML report is in package report.
package format

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/quietbench/quietbench/internal/results"
)

// Options change what a format includes.
type Options struct {
	// AllMetrics gives a CSV file a row for each metric of a run, not only for the one that is compared.
	AllMetrics bool
}

type writer struct {
	name  string
	write func(io.Writer, *results.Document, Options) error
}

// writers has the default format first.
var writers = []writer{
	{"table", writeTable},
	{"json", writeJSON},
	{"csv", writeCSV},
	{"markdown", writeMarkdown},
	{"go", writeGoBenchmarks},
}

// Names lists the formats that Write knows, the default first.
func Names() []string {
	var names []string
	for _, writer := range writers {
		names = append(names, writer.name)
	}
	return names
}

// Write prints results in the named format.
func Write(w io.Writer, name string, doc *results.Document, options Options) error {
	for _, writer := range writers {
		if writer.name == name {
			return writer.write(w, doc, options)
		}
	}
	return fmt.Errorf("unknown format of results %q", name)
}

// writeJSON prints saved results: every run with its provenance, as Read takes them back.
func writeJSON(w io.Writer, doc *results.Document, _ Options) error {
	if doc.IsFleet() {
		return JSON(w, newSavedFleet(doc))
	}
	return JSON(w, doc)
}

// JSON prints a value as all of quietbench's commands do: indented, and with <, > and & as they are.
func JSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
