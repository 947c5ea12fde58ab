package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/cli/tunedfiles"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
)

type resultsOptions struct {
	source     *sourceFlags
	output     *string
	best       bool
	onlyMatter bool
	scenario   string
	allMetrics bool
}

func newResultsCommand() *cobra.Command {
	var o resultsOptions
	cmd := &cobra.Command{
		Use:   "results (BENCHMARK... | -f FILE)",
		Short: "Print a benchmark's results, or save them",
		Long: "Print a benchmark's results as far as it has run. JSON holds every run with its provenance,\n" +
			"and is what compare, report and --against read back.",
		Example: "  quietbench results tcp\n" +
			"  quietbench results tcp -o json > tcp.json\n" +
			"  quietbench results tcp -o go | benchstat -col /profile -\n" +
			"  quietbench results tcp --best -o sysctl\n" +
			"  quietbench results tcp --reparse --parser iperf3",
		Args: cobra.ArbitraryArgs,
		RunE: o.run,
	}
	o.source = addSourceFlags(cmd)
	o.output = addOutputFlag(cmd, slices.Concat(format.Names(), tunedfiles.ExportFormats)...)
	flags := cmd.Flags()
	flags.BoolVar(&o.best, "best", false,
		"print the tuner's confirmed settings, with -o json, "+strings.Join(tunedfiles.ExportFormats, ", "))
	flags.BoolVar(&o.onlyMatter, "only-matter", false, "with --best, leave out the knobs that only may help")
	flags.StringVar(&o.scenario, "scenario", "", "with --best, the scenario, as in streams=4")
	flags.BoolVar(&o.allMetrics, "all-metrics", false, "with -o csv, print a row for each metric of a run")
	return cmd
}

func (o *resultsOptions) validate(cmd *cobra.Command) error {
	exportFormats := strings.Join(tunedfiles.ExportFormats, ", ")
	exports := slices.Contains(tunedfiles.ExportFormats, *o.output)
	suitsBest := exports || *o.output == "json" || !cmd.Flags().Changed("output")
	switch {
	case o.allMetrics && *o.output != "csv":
		return errors.New("--all-metrics needs -o csv")
	case !o.best && (exports || o.scenario != ""):
		return fmt.Errorf("--scenario and -o %s need --best", exportFormats)
	case o.onlyMatter && (!o.best || *o.output == "json"):
		return fmt.Errorf("--only-matter needs --best, with -o %s", exportFormats)
	case o.best && !suitsBest:
		return fmt.Errorf("--best takes -o json, %s", exportFormats)
	}
	return nil
}

func (o *resultsOptions) run(cmd *cobra.Command, args []string) error {
	if err := o.validate(cmd); err != nil {
		return err
	}
	doc, err := o.source.load(cmd, args)
	if err != nil {
		return err
	}
	if o.best {
		return o.printBest(cmd, doc)
	}
	return format.Write(cmd.OutOrStdout(), *o.output, doc, format.Options{AllMetrics: o.allMetrics})
}

func (o *resultsOptions) printBest(cmd *cobra.Command, doc *results.Document) error {
	best, err := doc.Best(o.scenario)
	if err != nil {
		return err
	}
	if *o.output == "json" {
		return format.JSON(cmd.OutOrStdout(), best)
	}
	options := tunedfiles.ExportOptions{Format: *o.output, OnlyMatter: o.onlyMatter}
	exported, err := tunedfiles.Export(doc.Name, best, options)
	if err != nil {
		return err
	}
	printLeftOut(cmd, exported.Name, exported.LeftOut)
	_, err = io.WriteString(cmd.OutOrStdout(), exported.Text)
	return err
}
