package main

import (
	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/cli/triallogs"
)

func newLogsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "logs (BENCHMARK | TRIAL)",
		Short: "Print the logs of a Benchmark's trials",
		Long: "Print the logs of a Benchmark's trials, oldest first: from their pods while they run, and then from\n" +
			"the archive. Without an archive, only the end is kept, of failed trials and those of the first block.",
		Example: "  quietbench logs tcp --failed\n" +
			"  quietbench logs tcp --server --variant profile=default\n" +
			"  quietbench logs tcp -f",
		Args: cobra.ExactArgs(1),
	}
	options := triallogs.Options{Warn: func(warnings ...string) { warn(cmd, warnings...) }}
	flags := cmd.Flags()
	flags.BoolVar(&options.Failed, "failed", false, "only those of trials that have failed")
	flags.StringVar(&options.Variant, "variant", "", "only those of variants with these `VALUES`, as in build=pr")
	flags.BoolVar(&options.Server, "server", false, "the server's logs in place of the workload's")
	flags.BoolVarP(&options.Follow, "follow", "f", false, "go on until the Benchmark has finished")
	flags.StringVar(&options.Archive, "archive", "", "`URL` at which to reach the archive (default: as in the Trials)")
	// These come last, so that our --server takes the place of kubectl's.
	clusterFlags := addClusterFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := clusterFlags.connect()
		if err != nil {
			return err
		}
		err = triallogs.Print(cmd.Context(), cmd.OutOrStdout(), c, args[0], options)
		if err != nil && cmd.Context().Err() != nil {
			return &exitError{code: exitDetached, error: errInterrupted}
		}
		return err
	}
	return cmd
}
