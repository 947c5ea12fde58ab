package main

import "github.com/spf13/cobra"

func tuningCommands() []*cobra.Command {
	return []*cobra.Command{newTuneCommand()}
}
