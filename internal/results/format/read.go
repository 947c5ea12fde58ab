package format

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const maxInputBytes = 256 << 20

var errUnknownFormat = errors.New("found no saved results, no log of a known tool, and no CSV header with the " +
	"columns variant, block and value or with a column for each variant: for another log, give --regex or --jsonpath")

// Read reads saved results, a CSV file, or a tool's log with the given options.
// The file's path names what has no name of its own.
func Read(r io.Reader, path string, options parse.Options) (*results.Document, error) {
	text := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(text, maxInputBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxInputBytes {
		return nil, fmt.Errorf("the file is larger than %d MiB", maxInputBytes>>20)
	}
	isJSON := bytes.HasPrefix(bytes.TrimSpace(data), []byte("{"))
	if isJSON && bytes.Contains(data, []byte(`"quietbench.dev/results/`)) {
		return readJSON(data)
	}
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	doc, err := readCSV(string(data), name, hasRunPerRow)
	if errors.Is(err, errUnknownFormat) {
		doc, err = readLog(data, name, path, options)
	}
	switch {
	case !errors.Is(err, parse.ErrNoTool):
		return doc, err
	case isJSON:
		return readJSON(data)
	}
	// This comes last, because some tools print such a table too.
	return readCSV(string(data), name, hasColumnPerVariant)
}

func readJSON(data []byte) (*results.Document, error) {
	var saved results.Document
	err := json.Unmarshal(data, &saved)
	// Another version may have fields of other types, so the version is reported before such an error.
	if _, malformed := errors.AsType[*json.SyntaxError](err); !malformed && saved.Version != results.Version {
		return nil, fmt.Errorf(`the JSON is no known tool's, and has version %q: `+
			`this quietbench reads %s, as "results -o json" writes it`, saved.Version, results.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the JSON: %w", err)
	}
	if len(saved.Benchmarks) > 0 {
		return readSavedFleets(saved.Benchmarks), nil
	}
	if len(saved.Metrics) == 0 {
		saved.Metrics = []v1alpha1.ComparedMetric{{MetricSelector: saved.Metric}}
	}
	doc := results.New(saved.Name, saved.Runs, saved.Metrics)
	doc.History = saved.History
	return doc, nil
}
