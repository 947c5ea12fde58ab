// Package parse reads the numbers out of a benchmark's log.
//
// A log is streamed and cleaned once, and each tool's parser sees the clean
// lines. Values come out in base units. A run that failed or was cut off is an
// error and never a number, even if the tool printed one.
//
// To add a tool, write a file like stream.go, list the tool in registry.go,
// and put a sample of its output in testdata/TOOL_CASE.txt.
package parse

import (
	"errors"
	"fmt"
	"io"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Parser names that stand for no tool.
const (
	// None turns the tools' parsers off.
	None = "none"
	// Custom is the tool's name if only custom metrics were read.
	Custom = "custom"
)

var (
	// ErrNoTool means that the log has no metrics to give, though nothing in it
	// says that the run failed. The run's duration is the number to use.
	ErrNoTool = errors.New("no known benchmark tool wrote this log")
	// ErrRead means that the log could not be read, and says nothing of the run.
	ErrRead = errors.New("reading the log")
)

// Options say how to read a log. The zero value detects the tool.
type Options struct {
	// Parser is a tool's name or alias, or None.
	Parser string
	// Custom metrics come before the tool's, and each must be found.
	Custom []v1alpha1.CustomMetric
}

// Validate reports an unknown parser or a faulty custom metric.
func (o Options) Validate() error {
	_, err := newLogScan(o)
	return err
}

// NeedsLog is false if Log would return ErrNoTool without reading.
func (o Options) NeedsLog() bool { return !isNone(o.Parser) || len(o.Custom) > 0 }

// Log returns a log's metrics, the headline first. The tool's name comes with
// errors too, if it is known.
func Log(r io.Reader, options Options) (tool string, metrics []v1alpha1.Metric, err error) {
	if !options.NeedsLog() {
		return None, nil, ErrNoTool
	}
	s, err := newLogScan(options)
	if err != nil {
		return "", nil, err
	}
	if err := eachLine(r, s.line); err != nil {
		return "", nil, fmt.Errorf("%w: %w", ErrRead, err)
	}
	return s.finish()
}
