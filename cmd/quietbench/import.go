package main

import "github.com/spf13/cobra"

func newImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Convert other tools' files to quietbench's kinds",
	}
	cmd.AddCommand(newImportCPECommand(), newImportTunedCommand())
	return cmd
}
