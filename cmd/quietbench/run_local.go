package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/cli/launch"
	"github.com/quietbench/quietbench/internal/cli/localrun"
	"github.com/quietbench/quietbench/internal/cli/progress"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// clusterOnlyFlags mean nothing with --local.
var clusterOnlyFlags = []string{
	"filename", "image", "set", "fresh", "generate-name", "rm", "namespace", "context", "start-from", "start-scenario",
}

func (o *runOptions) runLocally(cmd *cobra.Command, commands []string) error {
	p, err := o.planLocally(cmd, commands)
	if err != nil {
		return err
	}
	names := []string{p.Benchmark.Name}
	if err := o.save.check(names, nil); err != nil {
		return err
	}
	if err := o.announce(cmd, p); err != nil {
		return err
	}
	ctx, release := signal.NotifyContext(cmd.Context(), endingSignals()...)
	show, stop := progress.Start(cmd.ErrOrStderr())
	outcome := launch.Local(ctx, p, o.gate.View, show)
	stop()
	interrupted := ctx.Err() != nil
	release()
	fmt.Fprint(cmd.ErrOrStderr(), outcome.LogTails)
	err = errors.Join(
		printOutcomes(cmd, []launch.Outcome{outcome}, *o.output),
		o.save.write(cmd, outcome.Document, names, 0))
	if err != nil && interrupted {
		return &exitError{code: exitDetached, error: err}
	}
	return err
}

// endingSignals must not end us before we have ended the command, which has no terminal to get them from.
func endingSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

func (o *runOptions) planLocally(cmd *cobra.Command, commands []string) (*plan.Plan, error) {
	benchmark, err := localBenchmark(cmd, o.benchmarks.overrides, o.gate.View, commands)
	if err != nil {
		return nil, err
	}
	return plan.New(benchmark, plan.Inputs{})
}

func localBenchmark(
	cmd *cobra.Command, flags *overrideFlags, view results.View, commands []string,
) (*v1alpha1.Benchmark, error) {
	for _, flag := range clusterOnlyFlags {
		if cmd.Flags().Changed(flag) {
			return nil, fmt.Errorf("--%s is for a cluster, and cannot be used with --local", flag)
		}
	}
	overrides, err := flags.read(cmd, nil, view)
	if err != nil {
		return nil, err
	}
	benchmark, err := localrun.NewBenchmark(commands, len(overrides.Builds) > 0)
	if err != nil {
		return nil, err
	}
	return benchmark, overrides.Apply([]*v1alpha1.Benchmark{benchmark})
}
