package main

import (
	"errors"
	"fmt"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/cli/reparse"
	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// sourceFlags find results in a cluster or in files.
type sourceFlags struct {
	cluster clusterFlags
	view    *viewFlags
	parser  *parserFlags
	files   []string
	reparse bool
	archive string
}

func addSourceFlags(cmd *cobra.Command) *sourceFlags {
	f := &sourceFlags{cluster: addClusterFlags(cmd), view: addViewFlags(cmd), parser: addParserFlags(cmd)}
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.files, "filename", "f", nil,
		"saved results to read instead of a cluster; several are joined, oldest first")
	flags.BoolVar(&f.reparse, "reparse", false, "read the archived logs again; the Trials stay as they are")
	flags.StringVar(&f.archive, "archive", "", "`URL` at which --reparse reaches the archive (default: as in the Trials)")
	return f
}

func (f *sourceFlags) load(cmd *cobra.Command, args []string) (*results.Document, error) {
	if hasName := len(args) > 0; hasName == (len(f.files) > 0) {
		return nil, errors.New("name either a Benchmark or, with -f, saved results")
	}
	for _, flag := range []string{"parser", "regex", "jsonpath", "archive"} {
		if cmd.Flags().Changed(flag) && !f.reparse {
			return nil, fmt.Errorf("--%s needs --reparse", flag)
		}
	}
	read := f.readBenchmarks
	if len(args) == 0 {
		read = f.readFiles
	}
	doc, err := read(cmd, args)
	if err != nil {
		return nil, err
	}
	return f.view.Apply(doc)
}

// readBenchmarks joins several, which must be everyNode Benchmarks.
func (f *sourceFlags) readBenchmarks(cmd *cobra.Command, names []string) (*results.Document, error) {
	c, err := f.cluster.connect()
	if err != nil {
		return nil, err
	}
	names = lo.Uniq(names)
	var docs []*results.Document
	for _, name := range names {
		doc, spec, err := c.Results(cmd.Context(), c.Key(name))
		if err != nil {
			return nil, err
		}
		if len(names) > 1 && !spec.EveryNode && !doc.IsFleet() {
			return nil, fmt.Errorf("only everyNode Benchmarks can be joined, and %s is not one", name)
		}
		if doc, err = f.parseLogsAgain(cmd, doc, spec); err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
	return joinSeveral(docs), nil
}

func (f *sourceFlags) readFiles(cmd *cobra.Command, _ []string) (*results.Document, error) {
	files, err := readAllResults(cmd, f.files, parse.Options{})
	if err != nil {
		return nil, err
	}
	var docs []*results.Document
	for _, part := range results.Combine(files).Parts() {
		doc, err := f.parseLogsAgain(cmd, part, v1alpha1.BenchmarkSpec{})
		if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
	return joinSeveral(docs), nil
}

func joinSeveral(docs []*results.Document) *results.Document {
	if len(docs) == 1 {
		return docs[0]
	}
	return results.JoinFleets(docs)
}

// parseLogsAgain returns the document as it is without --reparse.
func (f *sourceFlags) parseLogsAgain(
	cmd *cobra.Command, doc *results.Document, spec v1alpha1.BenchmarkSpec,
) (*results.Document, error) {
	if !f.reparse {
		return doc, nil
	}
	options, err := f.parser.options(parse.Options{Parser: spec.Parser, Custom: spec.CustomMetrics})
	if err != nil {
		return nil, err
	}
	result, err := reparse.FromArchive(cmd.Context(), doc, options, f.archive)
	for _, failure := range result.Failures {
		fmt.Fprintln(cmd.ErrOrStderr(), "Left out", failure)
	}
	return result.Document, err
}
