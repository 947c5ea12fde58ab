package main

import "github.com/spf13/cobra"

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "quietbench",
		Short:         "Run benchmarks on quiet, tuned Kubernetes nodes, and compare them honestly",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Run benchmarks", runCommands()...)
	group("Read results", resultCommands()...)
	group("Tune", tuningCommands()...)
	group("Administer", adminCommands()...)
	group("Servers", append(serverCommands(), agentCommands()...)...)
	identify(root)
	return root
}
