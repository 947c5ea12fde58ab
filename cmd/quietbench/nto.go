package main

import (
	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/pkg/tuning/nto"
)

func newNTOCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "nto",
		Short: "Tune the pool's nodes through OpenShift's Node Tuning Operator",
		Long: `This back end runs once in a cluster, in place of the agent. For each run it
makes a Tuned for just the reserved node, and waits until the node's Profile
reports it applied. It measures no noise.`,
		Args: cobra.NoArgs,
	}
	server := addServerFlags(cmd)
	options := nto.DefaultOptions()
	flags := cmd.Flags()
	flags.StringVar(&options.Namespace, "operator-namespace", options.Namespace, "namespace of the Node Tuning Operator")
	flags.DurationVar(&options.Timeout, "timeout", options.Timeout,
		"how long the operator may take to apply a profile, or to take it back")
	flags.StringVar(&options.LeaseNamespace, "lease-namespace", "",
		"namespace of the Lease for leader election (default: no election)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cluster, err := server.connect()
		if err != nil {
			return err
		}
		options.MetricsAddress, options.HealthAddress = server.metricsAddress, server.healthAddress
		return nto.Run(cmd.Context(), cluster.Config, options)
	}
	return cmd
}
