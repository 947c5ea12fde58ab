package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
)

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "quietbench",
		Short:         "Run benchmarks on quiet, tuned Kubernetes nodes, and compare them honestly",
		Version:       versionOfBuild(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	if filepath.Base(os.Args[0]) == "kubectl-quietbench" {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl quietbench"}
	}
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Run benchmarks",
		newRunCommand(), newBisectCommand(), newPlanCommand(), newExplainCommand(), newCapacityCommand(), newImportCommand())
	group("Follow them",
		newListCommand(), newStatusCommand(), newLogsCommand(), newPauseCommand(), newResumeCommand(), newCancelCommand())
	group("Read results",
		newResultsCommand(), newReportCommand(), newCompareCommand(), newHistoryCommand(), newParseCommand())
	group("Tune", newTuneCommand())
	group("Administer", newDoctorCommand(), newKindsCommand(), newDrainCommand(), newCertsCommand())
	group("Servers", newExtenderCommand(), newPlannerCommand(), newAgentCommand(), newNTOCommand())
	return root
}

// refuseUnknownSubcommands does for each group of commands what cobra does only for the root.
func refuseUnknownSubcommands(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	for _, group := range root.Commands() {
		if group.HasSubCommands() && !group.Runnable() {
			group.Args = cobra.NoArgs
			group.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
}

func newImportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "import", Short: "Convert other tools' files to quietbench's kinds"}
	cmd.AddCommand(newImportCPECommand(), newImportTunedCommand())
	return cmd
}
