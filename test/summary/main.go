// Command summary reads `go test -json`. It prints a line for each package, the
// output of what failed, and the reason for each test that was skipped.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

type event struct {
	Action, Package, Test, Output string
	Elapsed                       float64
}

func main() {
	if err := summarize(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "summary:", err)
		os.Exit(1)
	}
}

// testID names a test, or with an empty name, its package.
type testID struct{ pkg, name string }

type summary struct {
	out io.Writer
	// output has the lines of the tests and packages that have not ended.
	output                  map[testID][]string
	passed, failed, skipped int
	skipReasons             []string
	// broken is also set by a package that fails outside any test.
	broken bool
}

func summarize(in io.Reader, out io.Writer) error {
	s := summary{out: out, output: map[testID][]string{}}
	decoder := json.NewDecoder(in)
	for {
		var e event
		err := decoder.Decode(&e)
		if errors.Is(err, io.EOF) {
			return s.finish()
		}
		if err != nil {
			return err
		}
		s.add(e)
	}
}

func (s *summary) add(e event) {
	id := testID{pkg: e.Package, name: e.Test}
	switch e.Action {
	case "build-output":
		fmt.Fprint(s.out, e.Output)
	case "output":
		s.output[id] = append(s.output[id], e.Output)
	case "pass", "fail", "skip":
		s.ended(e, s.output[id])
		delete(s.output, id)
	}
}

func (s *summary) ended(e event, lines []string) {
	isTest := e.Test != ""
	switch {
	case e.Action == "fail":
		fmt.Fprint(s.out, strings.Join(lines, ""))
		s.broken = true
		if isTest {
			s.failed++
		}
	case e.Action == "pass" && isTest:
		s.passed++
	case e.Action == "pass":
		fmt.Fprintf(s.out, "ok  \t%s\t%.1fs\n", e.Package, e.Elapsed)
	case e.Action == "skip" && isTest:
		s.skipped++
		// The reason is the last line before "--- SKIP".
		reason := strings.TrimSpace(lines[max(0, len(lines)-2)])
		s.skipReasons = append(s.skipReasons, fmt.Sprintf("skipped %s: %s", e.Test, reason))
	}
}

func (s *summary) finish() error {
	if s.broken {
		// A test that panicked or timed out has no result of its own.
		for _, lines := range s.output {
			fmt.Fprint(s.out, strings.Join(lines, ""))
		}
	}
	for _, line := range s.skipReasons {
		fmt.Fprintln(s.out, line)
	}
	fmt.Fprintf(s.out, "%d passed, %d failed, %d skipped\n", s.passed, s.failed, s.skipped)
	if s.broken || s.passed == 0 {
		return errors.New("the tests did not pass")
	}
	return nil
}
