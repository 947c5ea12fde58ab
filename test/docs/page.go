// Package docs follows the manual as a reader would. A page is a list of steps, made of all its
// code blocks, and a Reader takes every one of them. So a block cannot be added without being run.
package docs

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// InstallPage is followed by test/install, because it starts from a cluster without quietbench.
// This package's tests follow all other pages.
const InstallPage = "docs/install.md"

// notRun is all that a Reader leaves out, by its first line, with the reason.
var notRun = map[string]string{
	"make test": "it is what runs this",
	"make image IMAGE=registry.example.com/quietbench":              "it pulls Go's image",
	"buildah push registry.example.com/quietbench:0.1.0":            "it needs a registry",
	"Benchmark ─► planner ─► Trial ─► Job, MPIJob, … ─► marked pod": "it is a diagram",
}

// The languages that a block may have.
const (
	shell   = "sh"      // Commands that must succeed.
	console = "console" // Commands after "$ ", each with exactly what it prints.
	sample  = "text"    // What an earlier command prints, but for the figures.
	objects = "yaml"    // Objects, or part of a Benchmark's spec.
	runs    = "csv"     // Runs to compare.
)

// step is one command, or a whole block of any other language.
type step struct {
	line           int
	language, text string
	// output is what a console's command prints.
	output string
	// file is where the page says to save the block.
	file string
}

var (
	comment = regexp.MustCompile(`\s+# .*`)
	saveAs  = regexp.MustCompile("Save this as `([^`]+)`")
)

func (s step) title() string {
	first, _, _ := strings.Cut(s.text, "\n")
	return comment.ReplaceAllString(first, "")
}

// readSteps fails on a block that no Reader could take.
func readSteps(page []byte) (steps []step, err error) {
	document := goldmark.DefaultParser().Parse(text.NewReader(page))
	err = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		isCode := node.Kind() == ast.KindFencedCodeBlock || node.Kind() == ast.KindCodeBlock
		if !entering || !isCode || node.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}
		above := string(page[:node.Lines().At(0).Start])
		block := step{line: 1 + strings.Count(above, "\n"), text: string(node.Lines().Value(page))}
		if fenced, ok := node.(*ast.FencedCodeBlock); ok {
			block.language = string(fenced.Language(page))
		}
		if before, ok := node.PreviousSibling().(*ast.Paragraph); ok {
			if match := saveAs.FindSubmatch(before.Lines().Value(page)); match != nil {
				block.file = string(match[1])
			}
		}
		split, err := block.split()
		steps = append(steps, split...)
		return ast.WalkContinue, err
	})
	return steps, err
}

func (s step) split() (steps []step, err error) {
	switch s.language {
	case sample, objects, runs:
		return []step{s}, nil
	case shell, console:
	default:
		return nil, fmt.Errorf("line %d: no test can run a block in the language %q", s.line, s.language)
	}
	for i, line := range strings.Split(strings.TrimSuffix(s.text, "\n"), "\n") {
		command, prompted := strings.CutPrefix(line, "$ ")
		last := len(steps) - 1
		switch {
		case last >= 0 && steps[last].output == "" && strings.HasSuffix(steps[last].text, `\`):
			steps[last].text += "\n" + line
		case s.language == shell || prompted:
			steps = append(steps, step{line: s.line + i, language: s.language, text: command})
		case last >= 0:
			steps[last].output += line + "\n"
		default:
			return nil, fmt.Errorf("line %d: a console block must start with a command", s.line)
		}
	}
	return steps, nil
}
