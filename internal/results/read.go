package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxInput = 256 << 20

// Read reads a Document's JSON, or a CSV with the columns variant, block and
// value. A CSV has no name of its own, and gets the given one.
func Read(r io.Reader, name string) (*Document, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxInput+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxInput {
		return nil, errors.New("the file is larger than 256 MiB")
	}
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return readJSON(data)
	}
	return readCSV(string(data), name)
}

func readJSON(data []byte) (*Document, error) {
	var d Document
	err := json.Unmarshal(data, &d)
	if _, malformed := errors.AsType[*json.SyntaxError](err); !malformed && d.Version != Version {
		return nil, fmt.Errorf("the JSON has version %q: this quietbench reads %s, as \"results -o json\" writes it", d.Version, Version)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the JSON: %w", err)
	}
	return New(d.Name, d.Runs, d.Metric), nil
}
