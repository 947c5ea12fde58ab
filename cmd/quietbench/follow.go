package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/cli/launch"
	"github.com/quietbench/quietbench/internal/cli/progress"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
)

// follow shows each Benchmark's progress until it ends. Its error is that of a signal.
func follow(cmd *cobra.Command, runs []*launch.Run) ([]launch.Outcome, error) {
	var outcomes []launch.Outcome
	for _, run := range runs {
		if run.Notice != "" {
			fmt.Fprintln(cmd.ErrOrStderr(), run.Notice)
		}
		show, stop := progress.Start(cmd.ErrOrStderr())
		outcome := run.Follow(cmd.Context(), show)
		stop()
		outcome.EveryNode = run.Benchmark.Spec.EveryNode
		if err := cmd.Context().Err(); err != nil {
			return nil, err
		}
		fmt.Fprint(cmd.ErrOrStderr(), outcome.LogTails)
		warn(cmd, outcome.Warnings...)
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

func detached(runs []*launch.Run) error {
	message := "detached"
	for _, run := range runs {
		message += fmt.Sprintf("\n%[1]s goes on.\n"+
			"  come back: quietbench status %[1]s -n %[2]s --watch\n"+
			"  cancel:    quietbench cancel %[1]s -n %[2]s",
			run.Benchmark.Name, run.Benchmark.Namespace)
	}
	return &exitError{code: exitDetached, error: errors.New(message)}
}

// printOutcomes prints each comparison, and then one answer of the gate for all.
func printOutcomes(cmd *cobra.Command, outcomes []launch.Outcome, output string) error {
	w := cmd.OutOrStdout()
	var errs []error
	joined := launch.JoinFleets(outcomes)
	// JSON has an array for each Benchmark.
	if output != "json" {
		outcomes = joined
	}
	for i, outcome := range outcomes {
		if i > 0 && output != "json" {
			fmt.Fprintln(w)
		}
		errs = append(errs, printComparison(cmd, outcome, output))
	}
	status, reason := launch.Gate(joined)
	if slices.ContainsFunc(outcomes, func(o launch.Outcome) bool { return o.Gated }) {
		printGate(w, status, reason, output)
	}
	errs = append(errs, gateError(status, reason))
	// In any other case, the reason has the failures.
	if status == results.GateWorse {
		for _, outcome := range outcomes {
			errs = append(errs, outcome.Failure)
		}
	}
	return errors.Join(errs...)
}

func printComparison(cmd *cobra.Command, outcome launch.Outcome, output string) error {
	w := cmd.OutOrStdout()
	switch {
	case outcome.Document == nil && output == "markdown":
		fmt.Fprintf(w, "### %s\n\n**There are no results.**\n", format.EscapeMarkdown(outcome.Name))
	case outcome.Document == nil:
		return nil
	case output == "json":
		// The array has no place for them.
		warn(cmd, outcome.Document.Notes()...)
		return format.JSON(w, outcome.Document.Comparisons())
	default:
		if err := format.Write(w, output, outcome.Document, format.Options{}); err != nil {
			return err
		}
	}
	if outcome.Failure != nil && output == "markdown" {
		fmt.Fprintf(w, "\n**Error:** %s.\n", format.EscapeMarkdown(outcome.Failure.Error()))
	}
	return nil
}

func printGate(w io.Writer, status results.GateStatus, reason, output string) {
	switch {
	case output == "markdown":
		fmt.Fprintf(w, "\n**Gate %s:** %s.\n", status, format.EscapeMarkdown(reason))
	case output == "table" && status == results.GatePassed:
		fmt.Fprintf(w, "Gate passed: %s.\n", reason)
	}
}
