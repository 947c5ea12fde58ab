// Package template renders a YAML template so that a value can never change the structure around it.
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

// Template is a compiled template. It is safe for concurrent use.
type Template struct {
	shape Shape
	// marker starts each placeholder, and is nowhere in the template.
	marker string

	mu       sync.Mutex
	template *template.Template
	state    renderState
	// Most variants differ only in their values, so the last YAML can often be reused.
	lastText string
	lastYAML *yaml.Node
}

// Compile parses a template whose output must have the given shape.
func Compile(text string, shape Shape) (*Template, error) {
	sum := sha256.Sum256([]byte(text))
	t := &Template{shape: shape, marker: fmt.Sprintf("qb%xn", sum[:5])}
	parsed, err := template.New(templateName).Option("missingkey=error").Funcs(t.functions()).Parse(text)
	if err != nil {
		return nil, plainError(err)
	}
	t.template = parsed
	for _, defined := range t.template.Templates() {
		instrument(defined.Root, newLineIndex(text))
	}
	return t, nil
}

// Render returns the template's object, in the form that JSON decodes to.
func (t *Template) Render(data map[string]any) (map[string]any, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state = renderState{lines: 1}
	if err := t.template.Execute(&t.state, data); err != nil {
		return nil, plainError(err)
	}
	if t.lastYAML == nil || t.lastText != t.state.output.String() {
		root, err := t.parse()
		if err != nil {
			return nil, err
		}
		if err := checkIsSpec(root, t.shape); err != nil {
			return nil, err
		}
		t.lastText = t.state.output.String()
		t.lastYAML = root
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

// parse reads the template's output, which must be one YAML document.
func (t *Template) parse() (*yaml.Node, error) {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(t.state.output.Bytes()))
	err := decoder.Decode(&document)
	if errors.Is(err, io.EOF) {
		return nil, errors.New("the template gives nothing")
	}
	if err != nil {
		return nil, t.yamlError(err)
	}
	err = decoder.Decode(&second)
	if errors.Is(err, io.EOF) {
		return document.Content[0], nil
	}
	if err != nil {
		return nil, t.yamlError(err)
	}
	return nil, fmt.Errorf("line %d: the template must be one YAML document", t.state.templateLine(second.Line))
}

// yamlError restates an error about a line of the output as one about a line of the template.
func (t *Template) yamlError(err error) error {
	line := 1
	if match := yamlLine.FindStringSubmatch(err.Error()); match != nil && match[1] != "" {
		line, _ = strconv.Atoi(match[1])
	}
	return fmt.Errorf("line %d: bad YAML: %s", t.state.templateLine(line), yamlLine.ReplaceAllString(err.Error(), ""))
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
