package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/internal/results/history"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

type historyOptions struct {
	cluster clusterFlags
	view    *viewFlags
	parser  *parserFlags
	files   []string
	output  *string
}

func newHistoryCommand() *cobra.Command {
	var o historyOptions
	cmd := &cobra.Command{
		Use:   "history (BENCHMARK | -f FILE...)",
		Short: "List the builds at which a result got worse or recovered",
		Long: "List the steps in a sequence of builds, oldest first. With spec.history, fresh pairs have confirmed each.\n" +
			"A FILE is anything that \"compare\" reads. Its variants are the builds, in the order in which they first\n" +
			"appear. If each file has one variant, each file is a build.",
		Example: "  quietbench history nightly\n" +
			"  quietbench history -f runs.csv --minimize\n" +
			"  quietbench history -f nights/*.txt -o json",
		RunE: o.run,
	}
	o.cluster = addClusterFlags(cmd)
	o.view = addMetricFlags(cmd)
	o.parser = addParserFlags(cmd)
	o.output = addOutputFlag(cmd, comparisonFormats...)
	cmd.Flags().StringArrayVarP(&o.files, "filename", "f", nil,
		"`FILE` to read instead of a cluster; more may follow, oldest first")
	return cmd
}

func (o *historyOptions) run(cmd *cobra.Command, args []string) error {
	doc, err := o.read(cmd, args)
	if err != nil {
		return err
	}
	if doc.History != nil && (len(o.view.Metrics) > 0 || o.view.Minimize) {
		return errors.New("the steps of spec.history are those of its own metrics: leave out --metric and --minimize")
	}
	if doc, err = o.view.Apply(doc); err != nil {
		return err
	}
	timeline, err := history.TimelineOf(doc)
	if err != nil {
		return err
	}
	if *o.output != "json" {
		return format.WriteHistory(cmd.OutOrStdout(), *o.output, doc.Name, timeline)
	}
	// The array has no place for them.
	warn(cmd, timeline.Notes...)
	return format.JSON(cmd.OutOrStdout(), append([]v1alpha1.Step{}, timeline.Steps...))
}

func (o *historyOptions) read(cmd *cobra.Command, args []string) (*results.Document, error) {
	if len(o.files) > 0 {
		return o.readFiles(cmd, args)
	}
	if len(args) != 1 {
		return nil, errors.New("name one Benchmark or, with -f, files")
	}
	c, err := o.cluster.connect()
	if err != nil {
		return nil, err
	}
	doc, _, err := c.Results(cmd.Context(), c.Key(args[0]))
	return doc, err
}

// readFiles takes the arguments as more files, so that a shell's pattern can follow -f.
func (o *historyOptions) readFiles(cmd *cobra.Command, args []string) (*results.Document, error) {
	if len(o.files) > 1 && len(args) > 0 {
		return nil, errors.New("the order of the files is not known: put -f before each, or only before the first")
	}
	options, err := o.parser.options(parse.Options{})
	if err != nil {
		return nil, err
	}
	paths := slices.Concat(o.files, args)
	docs, err := readAllResults(cmd, paths, options)
	if err != nil {
		return nil, err
	}
	return history.Join(docs, format.DistinctNames(paths))
}
