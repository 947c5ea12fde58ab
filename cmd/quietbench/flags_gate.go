package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/results"
)

// comparisonFormats are the values of -o that printOutcomes takes.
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
