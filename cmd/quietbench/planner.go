package main

import (
	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/pkg/planner"
)

func newPlannerCommand() *cobra.Command {
	var options planner.Options
	cmd := &cobra.Command{
		Use:   "planner",
		Short: "Turn Benchmarks into Trials, run them and record their results",
		Args:  cobra.NoArgs,
	}
	server := addServerFlags(cmd)
	pool := addPoolFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&options.LeaseNamespace, "lease-namespace", "",
		"elect a leader through a Lease in this namespace (default: no election)")
	addMarkingFlags(cmd, &options.WebhookListen, &options.CertDir, &options.ClusterScheduler)
	flags.StringVar(&options.Archive, "archive", "",
		"`URL` for raw logs: file:///directory, or a bucket as s3://, gs:// or azblob:// (default: none)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cluster, err := server.connect()
		if err != nil {
			return err
		}
		options.MetricsListen, options.HealthListen = server.metricsAddress, server.healthAddress
		options.Pool = *pool
		return planner.Run(cmd.Context(), cluster.Config, options)
	}
	return cmd
}
