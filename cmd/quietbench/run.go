package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/cli/bundle"
	"github.com/quietbench/quietbench/internal/cli/launch"
	"github.com/quietbench/quietbench/internal/cli/preview"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

type runOptions struct {
	benchmarks *benchmarkFlags
	cluster    clusterFlags
	gate       *gateFlags
	save       *saveFlags
	output     *string

	local, fresh, generateName, remove bool
}

func newRunCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run (-f FILE | --image IMAGE -- COMMAND... | --local COMMAND...)",
		Short: "Run a benchmark in a cluster or on this machine, and print the comparison",
		Long: "Apply the files, follow each Benchmark in them, and print its comparison. Only what is new runs,\n" +
			"but a gate measures again unless every image is named by digest.\n" +
			"A plain Job, or --image with a command, becomes a new Benchmark each time.\n" +
			"Ctrl-C detaches and leaves the Benchmark running; with --rm, it cancels the Benchmark.\n\n" +
			"With --local, each argument is a shell command that runs on this machine. The first is the baseline.\n" +
			"Ctrl-C ends it, and prints the results so far.\n\n" +
			"Exit codes: 0 passed, 1 error, and under a gate, 2 worse and 3 unclear.",
		Example: "  quietbench run --local 'gzip -1 <data' 'gzip -9 <data' --parser none\n" +
			"  quietbench run --image app:old --image app:new -- sysbench cpu run\n" +
			"  quietbench run -f job.yaml\n" +
			"  quietbench run -f pr.yaml --build main=$BASE --build pr=$IMAGE --fail-if-worse 3% \\\n" +
			"      --generate-name --rm --save results.json -o markdown",
		RunE: o.run,
	}
	o.benchmarks = addBenchmarkFlags(cmd)
	o.cluster = addClusterFlags(cmd)
	o.gate = addGateFlags(cmd)
	o.gate.parser = o.benchmarks.overrides.parser
	o.save = addSaveFlags(cmd)
	o.output = addOutputFlag(cmd, comparisonFormats...)
	flags := cmd.Flags()
	flags.BoolVar(&o.local, "local", false, "run shell commands on this machine, and compare them")
	flags.BoolVar(&o.fresh, "fresh", false, "delete a Benchmark of the same name, and its results, first")
	flags.BoolVar(&o.generateName, "generate-name", false,
		"add a random suffix to the names of the Benchmark and the objects beside it, which go away with it")
	flags.BoolVar(&o.remove, "rm", false, "delete the Benchmark afterwards, and on Ctrl-C or SIGTERM")
	return cmd
}

func (o *runOptions) run(cmd *cobra.Command, args []string) error {
	if o.local {
		return o.runLocally(cmd, args)
	}
	l, names, err := o.prepare(cmd, args)
	if err != nil {
		return err
	}
	runs, err := l.Start(cmd.Context())
	if err != nil {
		return o.abandon(cmd, runs, err)
	}
	outcomes, err := follow(cmd, runs)
	if err != nil {
		return o.abandon(cmd, runs, err)
	}
	errs := []error{printOutcomes(cmd, outcomes, *o.output)}
	sharedErr := o.save.writeShared(cmd, outcomes)
	errs = append(errs, sharedErr)
	for i, outcome := range outcomes {
		saveErr := o.save.write(cmd, outcome.Document, names, i)
		errs = append(errs, saveErr)
		if o.remove && (saveErr != nil || sharedErr != nil || outcome.Unread) {
			warn(cmd, outcome.Name+" is not deleted, so that its results are not lost")
		} else if o.remove {
			errs = append(errs, remove(cmd, runs[i]))
		}
	}
	return errors.Join(errs...)
}

// prepare checks all that it can before anything is applied. It also returns the Benchmarks' names in the files.
func (o *runOptions) prepare(cmd *cobra.Command, command []string) (*launch.Launch, []string, error) {
	b, replacesBuilds, err := o.benchmarks.read(cmd, command, o.gate.View, o.cluster)
	if err != nil {
		return nil, nil, err
	}
	names := lo.Map(b.Benchmarks, func(b *v1alpha1.Benchmark, _ int) string { return b.Name })
	o.save.expect(b.Benchmarks)
	inputs := slices.Concat(*o.benchmarks.files, o.benchmarks.start.files())
	if err := o.save.check(names, inputs); err != nil {
		return nil, nil, err
	}
	hasHistory := lo.SomeBy(b.Benchmarks, func(b *v1alpha1.Benchmark) bool { return b.Spec.History != nil })
	if hasHistory && o.remove && !o.generateName {
		return nil, nil, errors.New("--rm would delete the history with all its steps: leave it out")
	}
	options := launch.Options{
		Fresh:         o.fresh,
		GenerateName:  o.generateName,
		ReplaceBuilds: replacesBuilds,
		View:          o.gate.View,
	}
	l, plans, err := prepareLaunch(cmd, o.cluster, b, options)
	if err != nil {
		return nil, nil, err
	}
	for _, p := range plans {
		if err := o.announce(cmd, p); err != nil {
			return nil, nil, err
		}
	}
	return l, names, nil
}

// prepareLaunch connects, and plans the bundle's Benchmarks with what the cluster has.
func prepareLaunch(
	cmd *cobra.Command, cluster clusterFlags, b *bundle.Bundle, options launch.Options,
) (*launch.Launch, []*plan.Plan, error) {
	c, err := cluster.connect()
	if err != nil {
		return nil, nil, err
	}
	if err := b.CompleteFrom(cmd.Context(), c); err != nil {
		return nil, nil, err
	}
	options.Warn = func(warnings ...string) { warn(cmd, warnings...) }
	l, err := launch.New(c, b, options)
	if err != nil {
		return nil, nil, err
	}
	plans, err := b.Plans()
	return l, plans, err
}

// announce says what is about to run, unless the plan does not have the baseline that was asked for.
func (o *runOptions) announce(cmd *cobra.Command, p *plan.Plan) error {
	if err := launch.CheckBaseline(p, o.gate.Baseline); err != nil {
		return fmt.Errorf("--baseline: %w", err)
	}
	fmt.Fprintln(cmd.ErrOrStderr(), preview.Summary(p))
	return nil
}

// abandon ends the command before there are results, after an error or a signal.
func (o *runOptions) abandon(cmd *cobra.Command, runs []*launch.Run, cause error) error {
	interrupted := cmd.Context().Err() != nil
	if !o.remove && interrupted {
		return detached(runs)
	}
	if !o.remove {
		return cause
	}
	if interrupted {
		cause = &exitError{code: exitDetached, error: errors.New("cancelled")}
	}
	errs := []error{cause}
	for _, run := range runs {
		errs = append(errs, remove(cmd, run))
	}
	return errors.Join(errs...)
}

func remove(cmd *cobra.Command, run *launch.Run) error {
	if err := run.Delete(cmd.Context()); err != nil {
		return fmt.Errorf("%s is not deleted: %w", run.Benchmark.Name, err)
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "Deleted", run.Benchmark.Name)
	return nil
}
