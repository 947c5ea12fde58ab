package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
)

// comparisonFormats are the values of -o that gateFlags.printAndDecide takes.
var comparisonFormats = []string{"table", "json", "markdown"}

// gateFlags turn a comparison into an exit code.
type gateFlags struct {
	*viewFlags
}

func addGateFlags(cmd *cobra.Command) *gateFlags {
	f := &gateFlags{viewFlags: addViewFlags(cmd)}
	usage := "exit with 2 if a variant is worse by more than this `PERCENT`, and with 3 if the runs cannot tell; " +
		"for each metric without a limit of its own"
	cmd.Flags().Func("fail-if-worse", usage, f.setLimit)
	return f
}

func (f *gateFlags) setLimit(text string) error {
	limit, err := results.ParsePercent(text)
	f.FailIfWorse = &limit
	return err
}

// printAndDecide prints the comparison, and returns an error if there is a gate that does not pass.
func (f *gateFlags) printAndDecide(cmd *cobra.Command, doc *results.Document, output string) error {
	doc, err := f.Apply(doc)
	if err != nil {
		return err
	}
	w := cmd.OutOrStdout()
	if output == "json" {
		// The array has no place for them.
		warn(cmd, doc.Notes()...)
		err = format.JSON(w, doc.Comparisons())
	} else {
		err = format.Write(w, output, doc, format.Options{})
	}
	if err != nil || !doc.Gated() {
		return err
	}
	status, reason := doc.Gate()
	switch {
	case output == "markdown":
		fmt.Fprintf(w, "\n**Gate %s:** %s.\n", status, format.EscapeMarkdown(reason))
	case output == "table" && status == results.GatePassed:
		fmt.Fprintf(w, "Gate passed: %s.\n", reason)
	}
	return gateError(status, reason)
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
