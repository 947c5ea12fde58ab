package main

import "github.com/spf13/cobra"

func resultCommands() []*cobra.Command {
	return []*cobra.Command{newResultsCommand(), newReportCommand(), newCompareCommand(), newParseCommand()}
}
