package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/cli/reparse"
	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func newResultsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "results (BENCHMARK | -f FILE)",
		Short: "Print a benchmark's results, or save them",
		Long: "Print a benchmark's results as far as it has run. JSON holds every run with its provenance,\n" +
			"and is what compare, report and --against read back.",
		Example: "  quietbench results tcp\n" +
			"  quietbench results tcp -o json > tcp.json\n" +
			"  quietbench results tcp -o go | benchstat -col /profile -\n" +
			"  quietbench results tcp --best -o sysctl\n" +
			"  quietbench results tcp --reparse --parser iperf3",
		Args: cobra.MaximumNArgs(1),
	}
	source := addSourceFlags(cmd)
	output := addOutputFlag(cmd, slices.Concat([]string{"table", "json", "csv", "markdown", "go"}, bestFormats)...)
	best := cmd.Flags().Bool("best", false, "print the tuner's confirmed settings, with -o json, "+strings.Join(bestFormats, ", "))
	scenario := cmd.Flags().String("scenario", "", "with --best, the scenario, as in streams=4")
	allMetrics := cmd.Flags().Bool("all-metrics", false, "with -o csv, print a row for each metric of a run")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *allMetrics && *output != "csv" {
			return errors.New("--all-metrics needs -o csv")
		}
		if exports := slices.Contains(bestFormats, *output); !*best && (exports || *scenario != "") {
			return fmt.Errorf("--scenario and -o %s need --best", strings.Join(bestFormats, ", "))
		} else if *best && !exports && *output != "json" && cmd.Flags().Changed("output") {
			return fmt.Errorf("--best takes -o json, %s", strings.Join(bestFormats, ", "))
		}
		doc, err := source.load(cmd, args)
		if err != nil {
			return err
		}
		if *best {
			return printBest(cmd, doc, *scenario, *output)
		}
		return format.Write(cmd.OutOrStdout(), *output, doc, format.Options{AllMetrics: *allMetrics})
	}
	return cmd
}

// sourceFlags find results in a cluster or in files.
type sourceFlags struct {
	cluster *clusterFlags
	view    *viewFlags
	parser  *parserFlags
	files   []string
	reparse bool
	archive string
}

func addSourceFlags(cmd *cobra.Command) *sourceFlags {
	f := &sourceFlags{cluster: addClusterFlags(cmd), view: addViewFlags(cmd), parser: addParserFlags(cmd)}
	cmd.Flags().StringArrayVarP(&f.files, "filename", "f", nil, "saved results to read instead of a cluster; several are joined, oldest first")
	cmd.Flags().BoolVar(&f.reparse, "reparse", false, "read the archived logs again; the Trials stay as they are")
	cmd.Flags().StringVar(&f.archive, "archive", "", "`URL` at which --reparse reaches the archive (default: as in the Trials)")
	return f
}

func (f *sourceFlags) load(cmd *cobra.Command, args []string) (*results.Document, error) {
	if (len(args) == 0) == (len(f.files) == 0) {
		return nil, errors.New("name either a Benchmark or, with -f, saved results")
	}
	for _, flag := range []string{"parser", "regex", "jsonpath", "archive"} {
		if cmd.Flags().Changed(flag) && !f.reparse {
			return nil, fmt.Errorf("--%s needs --reparse", flag)
		}
	}
	doc, spec, err := f.read(cmd, args)
	if err != nil {
		return nil, err
	}
	if f.reparse {
		if doc, err = f.reparsed(cmd, doc, spec); err != nil {
			return nil, err
		}
	}
	return f.view.apply(doc)
}

// read returns an empty spec for files, and for a Benchmark that left only its Trials.
func (f *sourceFlags) read(cmd *cobra.Command, args []string) (*results.Document, *v1alpha1.BenchmarkSpec, error) {
	if len(args) == 1 {
		c, err := f.cluster.connect()
		if err != nil {
			return nil, nil, err
		}
		return c.results(cmd.Context(), args[0])
	}
	var docs []*results.Document
	for _, path := range f.files {
		doc, err := readResults(cmd, path)
		if err != nil {
			return nil, nil, err
		}
		docs = append(docs, doc)
	}
	return results.Merge(docs), &v1alpha1.BenchmarkSpec{}, nil
}

// results reads a Benchmark's Trials, and its spec unless it was deleted.
func (c *cluster) results(ctx context.Context, name string) (*results.Document, *v1alpha1.BenchmarkSpec, error) {
	var benchmark v1alpha1.Benchmark
	missing := c.Get(ctx, client.ObjectKey{Namespace: c.namespace, Name: name}, &benchmark)
	if client.IgnoreNotFound(missing) != nil {
		return nil, nil, missing
	}
	var trials []v1alpha1.Trial
	for next := ""; ; {
		var page v1alpha1.TrialList
		err := c.List(ctx, &page, client.InNamespace(c.namespace), client.MatchingLabels{v1alpha1.LabelBenchmark: name}, client.Limit(500), client.Continue(next))
		if err != nil {
			return nil, nil, fmt.Errorf("listing the Trials: %w", err)
		}
		if trials, next = append(trials, page.Items...), page.Continue; next == "" {
			break
		}
	}
	if missing != nil && len(trials) == 0 {
		return nil, nil, fmt.Errorf("namespace %s has no Benchmark %q and none of its Trials; to read a file, use -f", c.namespace, name)
	}
	return results.New(name, results.FromTrials(name, results.OfOneBenchmark(trials, benchmark.UID)).Runs, benchmark.Spec.Metric), &benchmark.Spec, nil
}

func (f *sourceFlags) reparsed(cmd *cobra.Command, doc *results.Document, spec *v1alpha1.BenchmarkSpec) (*results.Document, error) {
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
