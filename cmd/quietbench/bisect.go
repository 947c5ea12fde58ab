package main

import (
	"errors"
	"fmt"
	"os/signal"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/cli/launch"
	"github.com/quietbench/quietbench/internal/cli/override"
	"github.com/quietbench/quietbench/internal/cli/progress"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

type bisectOptions struct {
	benchmarks *benchmarkFlags
	cluster    clusterFlags
	view       *viewFlags
	output     *string

	search       override.Bisection
	local, fresh bool
}

func newBisectCommand() *cobra.Command {
	var o bisectOptions
	cmd := &cobra.Command{
		Use:   "bisect (-f FILE | --local COMMAND) --builds FILE",
		Short: "Find the build that made a result worse",
		Long: "Check that the last build is worse than the first, search between them, and compare the culprit with\n" +
			"its parent in fresh runs. Builds that do not run are skipped.\n" +
			"In a cluster the search goes on after Ctrl-C, and the same command comes back to it.\n" +
			"With --local, the command runs on this machine, and finds its build in $QUIETBENCH_BUILD.\n\n" +
			"Exit codes: 0 with a culprit, 3 without, and 1 for an error.",
		Example: "  quietbench bisect -f nightly.yaml --builds images.txt\n" +
			"  git rev-list --reverse good~..bad | quietbench bisect --local './app-$QUIETBENCH_BUILD' --builds -",
		RunE: o.run,
	}
	o.benchmarks = &benchmarkFlags{files: addFileFlag(cmd), overrides: addOverrideFlags(cmd)}
	o.benchmarks.overrides.replacesHistory = true
	o.cluster = addClusterFlags(cmd)
	o.view = addMetricFlags(cmd)
	o.output = addOutputFlag(cmd, "table", "json")
	flags := cmd.Flags()
	cobra.CheckErr(flags.MarkHidden("repetitions"))
	flags.BoolVar(&o.local, "local", false, "run a shell command on this machine")
	flags.BoolVar(&o.fresh, "fresh", false, "delete an earlier search of the same builds first")
	flags.Int32Var(&o.search.Budget, "budget", 0, "make at most `N` runs (default 200)")
	flags.Func("threshold", "search only if the last build is worse by more than this `PERCENT` (default 1%)",
		func(text string) error {
			o.search.Threshold = text
			_, err := results.ParsePercent(text)
			return err
		})
	return cmd
}

func (o *bisectOptions) run(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("repetitions") {
		return errors.New("the search decides how often each build runs: limit it with --budget")
	}
	if cmd.Flags().Changed("budget") && o.search.Budget < 1 {
		return errors.New("--budget must be a number of runs")
	}
	o.search.Minimize = o.view.Minimize
	search := lo.Ternary(o.local, o.searchLocally, o.searchInCluster)
	status, err := search(cmd, args)
	if err != nil {
		return err
	}
	if err := format.WriteBisection(cmd.OutOrStdout(), *o.output, status); err != nil {
		return err
	}
	if status.Culprit == "" {
		return &exitError{code: exitUnclear, error: errors.New("no culprit: " + status.Message)}
	}
	if *o.output == "json" {
		// The object has no place for what the message says of other builds.
		fmt.Fprintln(cmd.ErrOrStderr(), humanize.Printable(status.Message))
	}
	return nil
}

func (o *bisectOptions) searchLocally(cmd *cobra.Command, commands []string) (*v1alpha1.BisectStatus, error) {
	hasBuilds := cmd.Flags().Changed("builds") || cmd.Flags().Changed("build")
	if len(commands) != 1 || !hasBuilds {
		return nil, errors.New("--local needs one command, and the builds, as in: " +
			"quietbench bisect --local './app-$QUIETBENCH_BUILD' --builds builds.txt")
	}
	benchmark, err := localBenchmark(cmd, o.benchmarks.overrides, o.view.View, commands)
	if err != nil {
		return nil, err
	}
	o.search.Apply(benchmark)
	p, err := plan.New(benchmark, plan.Inputs{})
	if err != nil {
		return nil, err
	}
	ctx, release := signal.NotifyContext(cmd.Context(), endingSignals()...)
	defer release()
	status, err := followSearch(cmd, func(show func(progress.State)) launch.Outcome {
		return launch.Local(ctx, p, results.View{}, show)
	})
	if ctx.Err() != nil {
		return nil, &exitError{code: exitDetached, error: errors.New("interrupted" + format.DescribeSuspects(status))}
	}
	return status, err
}

func (o *bisectOptions) searchInCluster(cmd *cobra.Command, args []string) (*v1alpha1.BisectStatus, error) {
	if len(*o.benchmarks.files) == 0 {
		return nil, errors.New("say what to run: -f FILE, or --local 'COMMAND'")
	}
	b, _, err := o.benchmarks.read(cmd, args, o.view.View, o.cluster)
	if err != nil {
		return nil, err
	}
	if len(b.Benchmarks) > 1 || b.Wrapped {
		return nil, errors.New("the files must have one Benchmark, whose template reads {{ .build }}")
	}
	o.search.Apply(b.Benchmarks[0])
	launch.NameAfterBuilds(b.Benchmarks[0])
	options := launch.Options{Fresh: o.fresh, ReplaceBuilds: true}
	l, _, err := prepareLaunch(cmd, o.cluster, b, options)
	if err != nil {
		return nil, err
	}
	runs, err := l.Start(cmd.Context())
	if err != nil {
		return nil, err
	}
	status, err := followSearch(cmd, func(show func(progress.State)) launch.Outcome {
		return runs[0].Follow(cmd.Context(), show)
	})
	if cmd.Context().Err() != nil {
		return nil, &exitError{code: exitDetached, error: fmt.Errorf("detached%s\n%[2]s goes on.\n"+
			"  come back: the same command\n  cancel:    quietbench cancel %[2]s -n %[3]s",
			format.DescribeSuspects(status), runs[0].Benchmark.Name, runs[0].Benchmark.Namespace)}
	}
	return status, err
}

// followSearch shows a search's progress, and returns its last status. That is nil only beside an error.
func followSearch(
	cmd *cobra.Command, follow func(show func(progress.State)) launch.Outcome,
) (*v1alpha1.BisectStatus, error) {
	var status *v1alpha1.BisectStatus
	show, stop := progress.Start(cmd.ErrOrStderr())
	outcome := follow(func(state progress.State) {
		status = state.Status.Bisect
		show(state)
	})
	stop()
	fmt.Fprint(cmd.ErrOrStderr(), outcome.LogTails)
	warn(cmd, outcome.Warnings...)
	if outcome.Document != nil {
		warn(cmd, outcome.Document.ConditionNotes()...)
	}
	if outcome.Document != nil && len(lo.FromPtr(status).Suspects) == 0 {
		warn(cmd, outcome.Document.OtherMetricNotes()...)
	}
	if status == nil && outcome.Failure == nil {
		return nil, errors.New("the planner has reported no search: it may be older than this command")
	}
	return status, outcome.Failure
}
