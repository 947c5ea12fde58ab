package template

import (
	"bytes"
	"fmt"
)

// renderState is the state of one call of Render. The template writes its output to it.
type renderState struct {
	output bytes.Buffer
	values []printed
	// origins maps lines of the output back to the template.
	origins    []origin
	lines      int
	steps      int
	bytesMoved int
}

type origin struct{ outputLine, templateLine int }

// printed is a value that the template printed.
type printed struct {
	data any
	// text is the value as part of a longer string.
	text string
}

func (r *renderState) Write(p []byte) (int, error) {
	if r.output.Len()+len(p) > maxOutputBytes {
		return 0, errTooLarge
	}
	r.lines += bytes.Count(p, []byte("\n"))
	return r.output.Write(p)
}

// step records which line of the template is running, and stops a template that takes too many steps.
func (r *renderState) step(templateLine int) (string, error) {
	r.steps++
	if r.steps > maxSteps {
		return "", fmt.Errorf("the template takes more than %d steps", maxSteps)
	}
	r.origins = append(r.origins, origin{outputLine: r.lines, templateLine: templateLine})
	return "", nil
}

// templateLine returns the line of the template that printed a line of the output.
func (r *renderState) templateLine(outputLine int) int {
	line := outputLine
	for _, o := range r.origins {
		if o.outputLine <= outputLine {
			line = o.templateLine + outputLine - o.outputLine
		}
	}
	return line
}
