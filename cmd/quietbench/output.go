package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/results/humanize"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "string" }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

// addOutputFlag adds -o. The first format is the default.
func addOutputFlag(cmd *cobra.Command, formats ...string) *string {
	output := &choice{value: formats[0], allowed: formats}
	cmd.Flags().VarP(output, "output", "o", "output format: "+strings.Join(formats, ", "))
	completeWith(cmd, "output", formats)
	return &output.value
}

// completeWith makes the shell offer these values for a flag.
func completeWith(cmd *cobra.Command, flag string, values []string) {
	complete := cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
}

func warn(cmd *cobra.Command, warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning)
	}
}

// printLeftOut names what a converted or exported profile could not hold.
func printLeftOut(cmd *cobra.Command, profile string, leftOut []string) {
	for _, item := range leftOut {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s: left out %s\n", profile, humanize.Printable(item))
	}
}
