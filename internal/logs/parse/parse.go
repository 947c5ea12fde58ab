// Package parse reads the numbers out of a benchmark's log.
//
// A log is streamed and cleaned once, and each tool's parser sees the clean
// lines. Values come out in base units. A run that failed or was cut off is an
// error and never a number, even if the tool printed one.
package parse

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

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

// logScan is the reading of one log.
type logScan struct {
	// waiting tools start at the first line that they recognize.
	waiting   []*tool
	active    []*reading
	named     bool
	custom    []*customMetric
	documents documents
}

// reading is one tool's view of the log.
type reading struct {
	*tool
	parser
	out output
}

func newLogScan(options Options) (*logScan, error) {
	s := &logScan{}
	switch {
	case options.Parser == "":
		s.waiting = slices.Clone(tools)
	case !isNone(options.Parser):
		t, err := lookup(options.Parser)
		if err != nil {
			return nil, err
		}
		s.named = true
		s.start(t)
	}
	var err error
	s.custom, err = compileCustom(options.Custom)
	return s, err
}

func (s *logScan) start(t *tool) {
	s.active = append(s.active, &reading{tool: t, parser: t.newParser()})
}

func (s *logScan) wake(recognizes func(*tool) bool) {
	for i := slices.IndexFunc(s.waiting, recognizes); i >= 0; i = slices.IndexFunc(s.waiting, recognizes) {
		s.start(s.waiting[i])
		s.waiting = slices.Delete(s.waiting, i, i+1)
	}
}

func (s *logScan) line(number int, indented string) {
	for _, c := range s.custom {
		c.line(indented)
	}
	line := strings.TrimSpace(indented)
	if line == "" {
		return
	}
	s.wake(func(t *tool) bool { return t.detect != nil && t.detect(line) })
	for _, r := range s.active {
		if r.out.err == nil {
			r.out.lineNumber = number
			r.line(line, &r.out)
		}
	}
	s.documents.line(line, s.document)
}

func (s *logScan) document(text []byte, incomplete error) {
	for _, c := range s.custom {
		c.document(text, incomplete)
	}
	recognizes := func(t *tool) bool { return t.detectJSON != nil && t.detectJSON(text) }
	s.wake(recognizes)
	for _, r := range s.active {
		p, ok := r.parser.(jsonParser)
		if !ok || !recognizes(r.tool) {
			continue
		}
		r.out.lineNumber = 0
		if incomplete != nil {
			r.out.fail(incomplete.Error())
		} else if err := p.document(text, &r.out); err != nil {
			r.out.fail("its JSON cannot be read: " + err.Error())
		}
	}
}

func (s *logScan) finish() (name string, metrics []v1alpha1.Metric, err error) {
	s.documents.abandon(errDocumentCutOff, s.document)
	// A wrapper's numbers matter less than those of the benchmark inside it.
	slices.SortStableFunc(s.active, func(a, b *reading) int { return a.rank - b.rank })
	for _, r := range s.active {
		r.out.lineNumber = 0
		r.end(&r.out)
		found, err := r.out.result()
		switch {
		case err != nil:
			return r.name, nil, fmt.Errorf("%s: %w", r.name, err)
		case len(found) == 0:
		case name == "":
			name = r.name
		default:
			for i := range found {
				setLabel(&found[i], "tool", r.name)
			}
		}
		metrics = append(metrics, found...)
	}
	if name == "" && len(s.active) > 0 && (s.named || len(s.custom) == 0) {
		t := s.active[0]
		return t.name, nil, fmt.Errorf("%s: the log has no result: %s", t.name, t.whyEmpty())
	}
	return s.withCustom(name, metrics)
}

func (s *logScan) withCustom(name string, metrics []v1alpha1.Metric) (string, []v1alpha1.Metric, error) {
	if name == "" && len(s.custom) == 0 {
		return None, nil, ErrNoTool
	}
	if name == "" {
		name = Custom
	}
	for i, c := range s.custom {
		metric, err := c.result()
		// Only the headline, as for the tools: a rate of errors beside it may well be zero.
		if i == 0 && metric.Value == 0 && metric.Better == v1alpha1.Higher && strings.HasSuffix(metric.Unit, "/s") {
			err = errors.New("the run did no work: the rate is 0")
		}
		if err != nil {
			return name, nil, fmt.Errorf("custom metric %q: %w", c.Name, err)
		}
		metrics = slices.Insert(metrics, i, metric)
	}
	return name, metrics, nil
}
