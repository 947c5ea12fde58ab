package parse

import (
	"encoding/json"
	"strings"
)

var opensGoEvent = startsWith(`{"Time":"`, `{"Action":"`)

// isGoEvent accepts the lines of go test -json.
func isGoEvent(line string) bool { return opensGoEvent(line) && strings.Contains(line, `"Action":"`) }

// isGoBenchmarkEvent does not accept a run of tests only.
func isGoBenchmarkEvent(line string) bool {
	if !isGoEvent(line) {
		return false
	}
	return strings.Contains(line, `"Output":"goos: `) ||
		strings.Contains(line, `"Output":"Benchmark`) && strings.Contains(line, " ns/op")
}

// goEvents turns the events of go test -json back into text.
type goEvents struct {
	// open is the start of a line. A benchmark's name and its figures can come in two events.
	open string
}

// lines returns the lines that an event completes.
func (e *goEvents) lines(line string) []string {
	var event struct{ Output string }
	if json.Unmarshal([]byte(line), &event) != nil {
		return nil
	}
	lines := strings.Split(e.open+event.Output, "\n")
	last := len(lines) - 1
	e.open = lines[last][:min(len(lines[last]), 4*maxText)]
	for i, text := range lines {
		lines[i] = strings.TrimSpace(clean(text))
	}
	return lines[:last]
}
