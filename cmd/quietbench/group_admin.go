package main

import "github.com/spf13/cobra"

func adminCommands() []*cobra.Command {
	return []*cobra.Command{newDoctorCommand(), newKindsCommand(), newDrainCommand(), newCertsCommand()}
}
