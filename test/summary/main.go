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

func summarize(in io.Reader, out io.Writer) error {
	type test struct{ pkg, name string }
	output := map[test][]string{}
	counts := map[string]int{}
	var skipped []string
	broken := false
	for decoder := json.NewDecoder(in); ; {
		var e event
		if err := decoder.Decode(&e); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		key := test{e.Package, e.Test}
		switch e.Action {
		case "build-output":
			fmt.Fprint(out, e.Output)
		case "output":
			output[key] = append(output[key], e.Output)
		case "pass", "fail", "skip":
			lines := output[key]
			delete(output, key)
			broken = broken || e.Action == "fail"
			if e.Test != "" {
				counts[e.Action]++
			}
			switch {
			case e.Action == "fail":
				fmt.Fprint(out, strings.Join(lines, ""))
			case e.Action == "pass" && e.Test == "":
				fmt.Fprintf(out, "ok  \t%s\t%.1fs\n", e.Package, e.Elapsed)
			case e.Action == "skip" && e.Test != "":
				// The reason is the last thing said before "--- SKIP".
				skipped = append(skipped, fmt.Sprintf("skipped %s: %s", e.Test, strings.TrimSpace(lines[max(0, len(lines)-2)])))
			}
		}
	}
	// A test that panicked or timed out has no result of its own.
	for _, lines := range output {
		if broken {
			fmt.Fprint(out, strings.Join(lines, ""))
		}
	}
	for _, line := range skipped {
		fmt.Fprintln(out, line)
	}
	fmt.Fprintf(out, "%d passed, %d failed, %d skipped\n", counts["pass"], counts["fail"], counts["skip"])
	if broken || counts["pass"] == 0 {
		return errors.New("the tests did not pass")
	}
	return nil
}
