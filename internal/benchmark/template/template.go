// Package template fills a YAML template with values that stay values.
//
// The template runs with a placeholder in place of each thing that it prints.
// The result is parsed as YAML, and only then do the values go in, each in the
// type that its field needs. So "a: b" cannot add a key, and "010" stays 010.
// Only toYaml prints structure.
package template

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"sync"
	"text/template"

	"go.yaml.in/yaml/v3"
)

// The limits of one rendering.
const (
	maxOutputBytes = 1 << 20
	maxSteps       = 100_000
	maxNodes       = 100_000
)

var errTooLarge = fmt.Errorf("the template makes more than %d bytes", maxOutputBytes)

// Template is safe for concurrent use.
type Template struct {
	shape Shape
	// marker starts each placeholder, and is nowhere in the template.
	marker string

	mu       sync.Mutex
	template *template.Template
	run      run
	// Most variants differ only in their values, so the last YAML often serves again.
	lastText string
	lastYAML *yaml.Node
}

// run is the state of one rendering.
type run struct {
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

// Compile parses a template whose output must have the given shape.
func Compile(text string, shape Shape) (*Template, error) {
	sum := sha256.Sum256([]byte(text))
	t := &Template{shape: shape, marker: fmt.Sprintf("qb%xn", sum[:5])}
	var err error
	if t.template, err = template.New(templateName).Option("missingkey=error").Funcs(t.functions()).Parse(text); err != nil {
		return nil, plainError(err)
	}
	for _, defined := range t.template.Templates() {
		instrument(defined.Root, newLineIndex(text))
	}
	return t, nil
}

// Render returns the template's object, in the form that JSON decodes to.
func (t *Template) Render(data map[string]any) (map[string]any, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.run = run{lines: 1}
	if err := t.template.Execute(&t.run, data); err != nil {
		return nil, plainError(err)
	}
	if t.lastYAML == nil || t.lastText != t.run.output.String() {
		root, err := t.parse()
		if err != nil {
			return nil, err
		}
		t.lastText, t.lastYAML = t.run.output.String(), root
	}
	f := filler{Template: t}
	filled, err := f.fill(t.lastYAML, t.shape)
	if err != nil {
		return nil, err
	}
	object, ok := filled.(map[string]any)
	if !ok {
		return nil, errors.New("line 1: the template must be a YAML map: the object's spec")
	}
	return object, nil
}

var yamlLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func (t *Template) parse() (*yaml.Node, error) {
	var document yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(t.run.output.Bytes()))
	err := decoder.Decode(&document)
	if errors.Is(err, io.EOF) {
		return nil, errors.New("the template gives nothing")
	}
	if err == nil {
		var second yaml.Node
		if err = decoder.Decode(&second); errors.Is(err, io.EOF) {
			return document.Content[0], nil
		} else if err == nil {
			return nil, fmt.Errorf("line %d: the template must be one YAML document", t.run.templateLine(second.Line))
		}
	}
	line := 1
	if match := yamlLine.FindStringSubmatch(err.Error()); match != nil && match[1] != "" {
		line, _ = strconv.Atoi(match[1])
	}
	return nil, fmt.Errorf("line %d: bad YAML: %s", t.run.templateLine(line), yamlLine.ReplaceAllString(err.Error(), ""))
}

func (r *run) Write(p []byte) (int, error) {
	if r.output.Len()+len(p) > maxOutputBytes {
		return 0, errTooLarge
	}
	r.lines += bytes.Count(p, []byte("\n"))
	return r.output.Write(p)
}

// step notes where the template is, and ends one that loops without end.
func (r *run) step(templateLine int) (string, error) {
	if r.steps++; r.steps > maxSteps {
		return "", fmt.Errorf("the template takes more than %d steps", maxSteps)
	}
	r.origins = append(r.origins, origin{r.lines, templateLine})
	return "", nil
}

func (r *run) templateLine(outputLine int) int {
	line := outputLine
	for _, o := range r.origins {
		if o.outputLine <= outputLine {
			line = o.templateLine + outputLine - o.outputLine
		}
	}
	return line
}

const templateName = "workload"

var (
	templatePrefix = regexp.MustCompile(`^template: ` + templateName + `:(\d+)(?::\d+)?: (?:executing "[^"]*" at )?`)
	ownFunction    = regexp.MustCompile(`<[^>]*quietbench\w+[^>]*>: error calling quietbench\w+: `)
)

// plainError rewrites text/template's prefix as "line N", and hides our instrumentation.
func plainError(err error) error {
	return errors.New(ownFunction.ReplaceAllString(templatePrefix.ReplaceAllString(err.Error(), "line $1: "), ""))
}
