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
		newRunCommand(), newPlanCommand(), newStatusCommand(), newExplainCommand(), newCapacityCommand(), newImportCommand())
	group("Read results", newResultsCommand(), newReportCommand(), newCompareCommand(), newParseCommand())
	group("Tune", newTuneCommand())
	group("Administer", newDoctorCommand(), newKindsCommand(), newDrainCommand(), newCertsCommand())
	group("Servers", newExtenderCommand(), newPlannerCommand(), newAgentCommand(), newNTOCommand())
	return root
}

func newImportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "import", Short: "Convert other tools' files to quietbench's kinds"}
	cmd.AddCommand(newImportCPECommand(), newImportTunedCommand())
	return cmd
}
