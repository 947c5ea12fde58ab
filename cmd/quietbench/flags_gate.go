package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
)

// comparisonFormats are the values of -o that gateFlags.printAndDecide takes.
var comparisonFormats = []string{"table", "json", "markdown"}

// gateFlags turn a comparison into an exit code.
type gateFlags struct {
	*viewFlags
	// limit is nil without a gate, and 0.03 for 3 %.
	limit *float64
}

func addGateFlags(cmd *cobra.Command) *gateFlags {
	f := &gateFlags{viewFlags: addViewFlags(cmd)}
	usage := "exit with 2 if a variant is worse by more than this `PERCENT`, and with 3 if the runs cannot tell"
	cmd.Flags().Func("fail-if-worse", usage, f.setLimit)
	return f
}

func (f *gateFlags) setLimit(text string) error {
	digits, hasPercentSign := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	inRange := percent >= 0 && !math.IsInf(percent, 0)
	if err != nil || !hasPercentSign || !inRange {
		return errors.New("write a percentage, such as 3%")
	}
	f.limit = new(percent / 100)
	return nil
}

// printAndDecide prints the comparison, and returns an error if there is a gate that does not pass.
func (f *gateFlags) printAndDecide(w io.Writer, doc *results.Document, output string) error {
	doc, err := f.Apply(doc)
	if err != nil {
		return err
	}
	if output == "json" {
		err = format.JSON(w, doc.Comparisons())
	} else {
		err = format.Write(w, output, doc, format.Options{})
	}
	if err != nil || f.limit == nil {
		return err
	}
	status, reason := doc.Gate(*f.limit)
	switch {
	case output == "markdown":
		fmt.Fprintf(w, "\n**Gate %s:** %s.\n", describeGate(status), format.EscapeMarkdown(reason))
	case output == "table" && status == results.GatePassed:
		fmt.Fprintf(w, "Gate passed: %s.\n", reason)
	}
	return gateError(status, reason)
}

func describeGate(status results.GateStatus) string {
	switch status {
	case results.GatePassed:
		return "passed"
	case results.GateUnclear:
		return "undecided"
	}
	return "failed"
}

func gateError(status results.GateStatus, reason string) error {
	switch status {
	case results.GatePassed:
		return nil
	case results.GateWorse:
		return &exitError{code: exitWorse, error: errors.New(reason)}
	case results.GateUnclear:
		return &exitError{code: exitUnclear, error: errors.New(reason)}
	}
	return errors.New(reason)
}
