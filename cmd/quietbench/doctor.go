package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/admin/doctor"
)

func newDoctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the installation, and name the fix for each fault",
		Long:  "Check the installation. It needs an administrator's rights, and changes nothing.",
		Args:  cobra.NoArgs,
	}
	clusterFlags, output := addClusterFlags(cmd), addOutputFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		clusterFlags.overrides.Timeout = "30s"
		c, err := clusterFlags.connect()
		if err != nil {
			return err
		}
		findings := doctor.Examine(cmd.Context(), c)
		if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Problem != "" }) {
			err = errors.New("the installation has faults")
		}
		if *output == "json" {
			return errors.Join(printJSON(cmd.OutOrStdout(), findings), err)
		}
		for _, f := range findings {
			if f.Problem == "" {
				fmt.Fprintln(cmd.OutOrStdout(), "ok   ", f.Check)
			} else {
				fmt.Fprintf(cmd.OutOrStdout(), "FAIL  %s: %s\n      Fix: %s\n", f.Check, f.Problem, f.Fix)
			}
		}
		return err
	}
	return cmd
}
