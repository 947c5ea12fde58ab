package format

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const maxInputBytes = 256 << 20

// Read reads saved results, or a CSV file with the columns variant, block and
// value. A CSV file has no name of its own, and gets the given one.
func Read(r io.Reader, name string) (*results.Document, error) {
	text := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(text, maxInputBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxInputBytes {
		return nil, fmt.Errorf("the file is larger than %d MiB", maxInputBytes>>20)
	}
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return readJSON(data)
	}
	return readCSV(string(data), name)
}

func readJSON(data []byte) (*results.Document, error) {
	var saved results.Document
	err := json.Unmarshal(data, &saved)
	// Another version may have fields of other types, so the version is reported before such an error.
	if _, malformed := errors.AsType[*json.SyntaxError](err); !malformed && saved.Version != results.Version {
		return nil, fmt.Errorf(`the JSON has version %q: this quietbench reads %s, as "results -o json" writes it`,
			saved.Version, results.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the JSON: %w", err)
	}
	if len(saved.Metrics) == 0 {
		saved.Metrics = []v1alpha1.ComparedMetric{{MetricSelector: saved.Metric}}
	}
	return results.New(saved.Name, saved.Runs, saved.Metrics), nil
}
