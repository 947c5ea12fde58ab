package parse

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// logScan passes one log to the parsers of all the tools that it recognizes, and to the custom metrics.
type logScan struct {
	// waiting tools start at the first line that they recognize.
	waiting []*tool
	active  []*toolScan
	// earlier has a line for each of a waiting tool's lookBack tests.
	earlier map[*tool][]string
	// named is set if the user chose the tool.
	named     bool
	custom    []*customMetric
	documents documents
	// last is the latest text, and lastNumber its line. above is what a terminal would show in the line before.
	last, above string
	lastNumber  int
}

// toolScan is one tool's parser, and what it has found.
type toolScan struct {
	*tool
	parser
	out output
}

func newLogScan(options Options) (*logScan, error) {
	s := &logScan{earlier: map[*tool][]string{}}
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
	r := &toolScan{tool: t, parser: t.newParser()}
	for _, line := range s.earlier[t] {
		if line != "" {
			r.line(line, &r.out)
		}
	}
	s.active = append(s.active, r)
}

// remember keeps a line for the waiting tools that would look back at it.
func (s *logScan) remember(line string) {
	for _, t := range s.waiting {
		for i, accepts := range t.lookBack {
			if !accepts(line) {
				continue
			}
			if s.earlier[t] == nil {
				s.earlier[t] = make([]string, len(t.lookBack))
			}
			s.earlier[t][i] = line
			break
		}
	}
}

// startRecognized starts each waiting tool that recognizes its own output.
func (s *logScan) startRecognized(recognizes func(*tool) bool) {
	for {
		i := slices.IndexFunc(s.waiting, recognizes)
		if i < 0 {
			return
		}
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
	if number != s.lastNumber {
		s.above = s.last
	}
	s.last, s.lastNumber = line, number
	s.startRecognized(func(t *tool) bool { return t.detect != nil && t.detect(line) })
	s.remember(line)
	for _, r := range s.active {
		if r.out.err == nil {
			r.out.lineNumber = number
			r.out.lineAbove = s.above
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
	// A user with custom metrics has said how to read such JSON, and JSON within a message is no report.
	mayGuess := len(s.custom) == 0 && !s.documents.inMessage && incomplete == nil
	s.startRecognized(func(t *tool) bool {
		return recognizes(t) && (t.confirmJSON == nil || mayGuess && t.confirmJSON(text))
	})
	for _, r := range s.active {
		p, ok := r.parser.(jsonParser)
		if !ok || !recognizes(r.tool) {
			continue
		}
		if r.confirmJSON != nil && !s.named && (s.documents.inMessage || incomplete == nil && !r.confirmJSON(text)) {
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
	slices.SortStableFunc(s.active, func(a, b *toolScan) int { return a.rank - b.rank })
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
	needsToolResult := s.named || len(s.custom) == 0
	if name == "" && len(s.active) > 0 && needsToolResult {
		t := s.active[0]
		return t.name, nil, fmt.Errorf("%s: the log has no result: %s", t.name, t.whyEmpty())
	}
	return s.withCustom(name, metrics)
}

// withCustom puts the custom metrics before the tools' metrics.
func (s *logScan) withCustom(name string, metrics []v1alpha1.Metric) (string, []v1alpha1.Metric, error) {
	if name == "" && len(s.custom) == 0 {
		return None, nil, ErrNoTool
	}
	if name == "" {
		name = Custom
	}
	for i, c := range s.custom {
		metric, err := c.result()
		isZeroRate := metric.Value == 0 && metric.Better == v1alpha1.Higher && strings.HasSuffix(metric.Unit, "/s")
		// As for the tools, this applies to the headline only: a rate of errors beside it may well be zero.
		if i == 0 && isZeroRate {
			err = errors.New("the run did no work: the rate is 0")
		}
		if err != nil {
			return name, nil, fmt.Errorf("custom metric %q: %w", c.Name, err)
		}
		metrics = slices.Insert(metrics, i, metric)
	}
	return name, metrics, nil
}
