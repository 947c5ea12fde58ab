package main

import "github.com/spf13/cobra"

func runCommands() []*cobra.Command {
	return []*cobra.Command{newRunCommand(), newPlanCommand(), newStatusCommand(), newExplainCommand(), newCapacityCommand(), newImportCommand()}
}
