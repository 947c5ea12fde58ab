package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/cli/launch"
	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
)

type compareOptions struct {
	gate   *gateFlags
	parser *parserFlags
	output *string
}

func newCompareCommand() *cobra.Command {
	var o compareOptions
	cmd := &cobra.Command{
		Use:   "compare FILE...",
		Short: "Compare variants with their baseline, and fail if one is worse",
		Long: "Compare the variants in a file with their baseline, or several files with the first.\n" +
			"A FILE is a log that \"parse\" reads, hyperfine's export, what \"results\" wrote as JSON or CSV, or a\n" +
			"CSV with the columns variant, block and value, or with a column for each variant; - is standard input.\n" +
			"Runs of one block are paired. Others are compared unpaired.\n\n" +
			"Exit codes: 0 passed, 1 error, and under a gate, 2 worse and 3 unclear.",
		Example: "  quietbench compare old.txt new.txt\n" +
			"  quietbench compare runs.csv --minimize\n" +
			"  quietbench compare today.json --against last-week.json --fail-if-worse 3% -o markdown",
		Args: cobra.MinimumNArgs(1),
		RunE: o.run,
	}
	o.gate = addGateFlags(cmd)
	o.parser = addParserFlags(cmd)
	o.gate.parser = o.parser
	o.output = addOutputFlag(cmd, comparisonFormats...)
	return cmd
}

func (o *compareOptions) run(cmd *cobra.Command, paths []string) error {
	doc, err := o.read(cmd, paths)
	if err != nil {
		return err
	}
	if len(doc.Comparisons()) == 0 && o.gate.Earlier == nil && !doc.Gated() && !doc.IsFleet() {
		return errors.New("there is nothing to compare: that needs two variants in one scenario, or a second file")
	}
	if doc, err = o.gate.Apply(doc); err != nil {
		return err
	}
	return printOutcomes(cmd, []launch.Outcome{{Name: doc.Name, Gated: doc.Gated(), Document: doc}}, *o.output)
}

// read makes a variant of each file. Of two files that have variants of their own, the first is as --against.
func (o *compareOptions) read(cmd *cobra.Command, paths []string) (*results.Document, error) {
	options, err := o.parser.options(parse.Options{})
	if err != nil {
		return nil, err
	}
	if len(options.Custom) > 0 {
		warn(cmd, "a custom metric gives one run a file, from its last match: for more runs, write them to a CSV file")
	}
	docs, err := readAllResults(cmd, paths, options)
	switch {
	case err != nil:
		return nil, err
	case len(docs) == 1:
		return docs[0], nil
	case o.gate.Earlier != nil:
		return nil, errors.New("with several files the first is the baseline, so leave out --against")
	case results.HaveOneVariantEach(docs):
		return results.SideBySide(docs, format.DistinctNames(paths))
	case len(docs) > 2 || o.gate.Baseline != "":
		return nil, errors.New("files that have several variants are compared two at a time, and without --baseline")
	}
	o.gate.Earlier = docs[0]
	return docs[1], docs[1].CheckSharesVariants(docs[0])
}
