package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/cli/launch"
)

func newCompareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare FILE",
		Short: "Compare variants with their baseline, and fail if one is worse",
		Long: "Compare variants with their baseline. FILE is what \"results\" wrote as JSON or CSV, or a CSV\n" +
			"with the columns variant, block and value; - is standard input. Runs of one block are paired.\n\n" +
			"Exit codes: 0 passed, 1 error, and under a gate, 2 worse and 3 unclear.",
		Example: "  quietbench compare runs.csv --minimize\n" +
			"  quietbench compare today.json --against last-week.json --fail-if-worse 3% -o markdown",
		Args: cobra.ExactArgs(1),
	}
	gate := addGateFlags(cmd)
	output := addOutputFlag(cmd, comparisonFormats...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		doc, err := readResults(cmd, args[0])
		if err != nil {
			return err
		}
		if len(doc.Comparisons()) == 0 && gate.Earlier == nil && !doc.Gated() {
			return errors.New("there is nothing to compare: that needs two variants in one scenario, or --against")
		}
		if doc, err = gate.Apply(doc); err != nil {
			return err
		}
		return printOutcomes(cmd, []launch.Outcome{{Name: doc.Name, Gated: doc.Gated(), Document: doc}}, *output)
	}
	return cmd
}
