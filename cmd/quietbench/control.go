package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/cli/cluster"
)

func newCancelCommand() *cobra.Command {
	return newControlCommand("cancel", "Stop Benchmarks now, free their nodes, and keep their results",
		(*cluster.Client).Cancel)
}

func newPauseCommand() *cobra.Command {
	return newControlCommand("pause", "Let the running trials of Benchmarks finish, and start no others",
		(*cluster.Client).Pause)
}

func newResumeCommand() *cobra.Command {
	return newControlCommand("resume", "Let Benchmarks go on that were paused or cancelled", (*cluster.Client).Resume)
}

// control changes one Benchmark, and says what has become of it.
type control func(c *cluster.Client, ctx context.Context, name string) (string, error)

func newControlCommand(verb, short string, change control) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " BENCHMARK...", Short: short, Args: cobra.MinimumNArgs(1)}
	clusterFlags := addClusterFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		c, err := clusterFlags.connect()
		if err != nil {
			return err
		}
		var errs []error
		for _, name := range names {
			state, err := change(c, cmd.Context(), name)
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "%s %s.\n", name, state)
			}
			errs = append(errs, err)
		}
		return errors.Join(errs...)
	}
	return cmd
}
