package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/pkg/tuning/agent"
)

func newAgentCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "agent --node NAME",
		Short: "Tune one node, measure its noise, and put it back",
		Long: `The agent runs on each pool node. It applies the settings that the node's
BenchNode asks for, reads them back, checks that the node is idle, measures
noise during the run, and restores the settings afterwards.`,
		Args: cobra.NoArgs,
	}
	server := addServerFlags(cmd)
	options := agent.DefaultOptions()
	flags := cmd.Flags()
	flags.StringVar(&options.Node, "node", "", "name of this node (required)")
	flags.StringVar(&options.ProcDir, "procfs", options.ProcDir, "where the node's /proc is mounted")
	flags.StringVar(&options.SysDir, "sysfs", options.SysDir, "where the node's /sys is mounted")
	flags.StringVar(&options.CgroupDir, "cgroupfs", "",
		"cgroup mount point whose root is the node (default: fs/cgroup in --sysfs)")
	flags.StringVar(&options.PodLogDir, "pod-logs", options.PodLogDir, "where the node's /var/log/pods is mounted")
	flags.StringVar(&options.StateDir, "state-dir", options.StateDir,
		"directory on the node for the journal of settings to restore")
	flags.DurationVar(&options.IdleWindow, "idle-window", options.IdleWindow,
		"how long the node must be idle before each run")
	flags.Float64Var(&options.MaxForeignCores, "max-foreign-cores", 0,
		"most CPU use that is not the benchmark's, above the idle level (default: 5% of the node, at most 0.5)")
	flags.Float64Var(&options.MaxForeignCPU, "max-foreign-cpu", options.MaxForeignCPU,
		"if given, replaces --max-foreign-cores with a percentage of the node, idle level included")
	cmd.MarkFlagsMutuallyExclusive("max-foreign-cores", "max-foreign-cpu")
	flags.Float64Var(&options.MaxForeignIOPS, "max-foreign-iops", options.MaxForeignIOPS,
		"most disk use that is not the benchmark's, above the idle level; 0 is no limit")
	ignored := flags.StringSlice("ignore-noise-from", nil,
		"pods (NAMESPACE/NAME), services and kernel threads whose work never counts; * is a wildcard")
	flags.Float64Var(&options.MaxSteal, "max-steal", options.MaxSteal, "most CPU steal, in percent")
	flags.Float64Var(&options.MaxPressure, "max-pressure", options.MaxPressure,
		"most CPU, memory or I/O pressure before a run, in percent of the time")
	flags.Float64Var(&options.MaxThrottled, "max-throttled", options.MaxThrottled,
		"most throttling by a pod's CPU limit, in percent of its periods")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cluster, err := server.connect()
		if err != nil {
			return err
		}
		options.IgnoreNoiseFrom = strings.Join(*ignored, ",")
		options.UseMaxForeignCPU = flags.Changed("max-foreign-cpu")
		options.MetricsAddress, options.HealthAddress = server.metricsAddress, server.healthAddress
		return agent.Run(cmd.Context(), cluster.Config, options)
	}
	return cmd
}
