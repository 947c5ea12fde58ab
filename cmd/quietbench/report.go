package main

import (
	"bytes"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/results/report"
)

func newReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report (BENCHMARK... | -f FILE)",
		Short: "Write a benchmark's results as one HTML file",
		Example: "  quietbench report tcp\n" +
			"  quietbench report fleet-cpu fleet-network\n" +
			"  quietbench report -f tcp.json -o tcp.html",
		Args: cobra.ArbitraryArgs,
	}
	source := addSourceFlags(cmd)
	path := cmd.Flags().StringP("output", "o", "report.html", "`FILE` to write, or - for standard output")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		doc, err := source.load(cmd, args)
		if err != nil {
			return err
		}
		if *path == "-" {
			return report.Write(cmd.OutOrStdout(), doc)
		}
		// An earlier report is replaced only by a whole one.
		var page bytes.Buffer
		if err := report.Write(&page, doc); err != nil {
			return err
		}
		if err := os.WriteFile(*path, page.Bytes(), 0o666); err != nil {
			return err
		}
		fmt.Fprintln(cmd.ErrOrStderr(), "Wrote", *path)
		return nil
	}
	return cmd
}
