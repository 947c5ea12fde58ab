package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/admin/drain"
)

func newDrainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "drain",
		Short: "End all running trials and put every node back, as uninstalling does",
		Long: "Stop new holds, end the benchmark pods that hold nodes, and wait until every node is restored.\n" +
			"If one is not, name it, allow holds again, and fail.",
		Args: cobra.NoArgs,
	}
	clusterFlags := addClusterFlags(cmd)
	timeout := cmd.Flags().Duration("timeout", 4*time.Minute, "how long to wait for the nodes")
	undo := cmd.Flags().Bool("undo", false, "allow holds again")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := clusterFlags.connect()
		if err != nil {
			return err
		}
		if *undo {
			return drain.Undo(cmd.Context(), c)
		}
		if err := drain.Run(cmd.Context(), c, *timeout); err != nil {
			return err
		}
		fmt.Fprintln(cmd.ErrOrStderr(), "Every node is restored. None is held again until quietbench drain --undo.")
		return nil
	}
	return cmd
}
