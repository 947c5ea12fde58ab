package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/admin/doctor"
	"github.com/quietbench/quietbench/internal/results/format"
)

const doctorRequestTimeout = 30 * time.Second

func newDoctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the installation, and name the fix for each fault",
		Long:  "Check the installation. It needs an administrator's rights, and changes nothing.",
		Args:  cobra.NoArgs,
	}
	clusterFlags := addClusterFlags(cmd)
	output := addOutputFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		clusterFlags.setDefaultTimeout(doctorRequestTimeout)
		c, err := clusterFlags.connect()
		if err != nil {
			return err
		}
		findings := doctor.Examine(cmd.Context(), c, time.Now())
		if err := printFindings(cmd.OutOrStdout(), findings, *output); err != nil {
			return err
		}
		if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Problem != "" }) {
			return errors.New("the installation has faults")
		}
		return nil
	}
	return cmd
}

func printFindings(w io.Writer, findings []doctor.Finding, output string) error {
	if output == "json" {
		return format.JSON(w, findings)
	}
	for _, f := range findings {
		if f.Problem == "" {
			fmt.Fprintln(w, "ok   ", f.Check)
		} else {
			fmt.Fprintf(w, "FAIL  %s: %s\n      Fix: %s\n", f.Check, f.Problem, f.Fix)
		}
	}
	return nil
}
