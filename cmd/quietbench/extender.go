package main

import (
	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/pkg/extender"
)

func newExtenderCommand() *cobra.Command {
	var options extender.Options
	cmd := &cobra.Command{
		Use:   "extender",
		Short: "Serve the scheduler's calls, and reserve and release nodes",
		Args:  cobra.NoArgs,
	}
	server := addServerFlags(cmd)
	pool := addPoolFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&options.Listen, "listen", "127.0.0.1:8888",
		"address for the scheduler: plain HTTP on loopback, mutual TLS elsewhere")
	flags.StringVar(&options.SchedulerIdentity, "scheduler-identity", "quietbench-scheduler",
		"common name of the scheduler's client certificate")
	addMarkingFlags(cmd, &options.WebhookListen, &options.CertDir, &options.ClusterScheduler)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cluster, err := server.connect()
		if err != nil {
			return err
		}
		options.MetricsListen, options.HealthListen = server.metricsAddress, server.healthAddress
		options.Pool = *pool
		return extender.Run(cmd.Context(), cluster.Config, options)
	}
	return cmd
}
