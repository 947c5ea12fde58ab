package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/cli/localrun"
	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/optimizer"
)

const maxTuneTrials = 1000

// enoughTrials cover the opening, one proposal and two closing pairs.
const enoughTrials = 14

func newTuneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tune --space FILE -- COMMAND [ARG...]",
		Short: "Search for the best settings of a local command",
		Long: "Run the cluster's tuner on a local command. The command reads the knobs as one JSON object of\n" +
			"strings on standard input, applies them, and prints its measurement as its last line. Absent\n" +
			"knobs keep their defaults, and a non-zero exit is a failed trial. The last trials measure the\n" +
			"best guess and the defaults afresh; unless they support a gain, the advice is to keep the defaults.",
		Example: "  quietbench tune --space space.yaml --trials 30 -- ./measure.sh",
		Args:    cobra.MinimumNArgs(1),
	}
	var options optimizer.Options
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	space := flags.String("space", "", "`FILE` with a SearchSpace (required)")
	trials := flags.Int("trials", 60, "most runs of the command, the closing ones included")
	timeout := flags.Duration("timeout", 0, "fail a run that takes longer, and end its children; it then cannot read the terminal (default: no limit)")
	flags.Int64Var(&options.Seed, "seed", 0, "seed of the tuner's choices")
	flags.BoolVar(&options.Minimize, "minimize", false, "lower measurements are better")
	output := addOutputFlag(cmd, "text", "json")
	cobra.CheckErr(cmd.MarkFlagRequired("space"))
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if *trials < 1 || *trials > maxTuneTrials {
			return fmt.Errorf("--trials must be from 1 to %d", maxTuneTrials)
		}
		if options.Knobs, err = readKnobs(cmd, *space); err != nil {
			return err
		}
		tuner, err := optimizer.New(options)
		if err != nil {
			return fmt.Errorf("%s: %w", *space, err)
		}
		measurer, done := localrun.Measurer{Args: args, Timeout: *timeout, Stderr: cmd.ErrOrStderr()}, 0
		outcome, err := tuner.Tune(*trials, func(knobs v1alpha1.Settings) (optimizer.Run, error) {
			value, err := measurer.Measure(cmd.Context(), knobs)
			result, failed := fmt.Sprint(value), errors.Is(err, localrun.ErrFailed)
			if failed {
				result, err = err.Error(), nil
			}
			if done++; err == nil {
				fmt.Fprintf(cmd.ErrOrStderr(), "%d/%d %s: %s\n", done, *trials, cmp.Or(humanize.Pairs(knobs, " "), "the defaults"), result)
			}
			return optimizer.Run{Value: value, Failed: failed}, err
		})
		if err != nil {
			return err
		}
		switch defaults := outcome.Defaults; {
		case outcome.Improved:
		case *trials < enoughTrials:
			warn(cmd, fmt.Sprintf("fewer than %d trials are too few to find a gain and confirm it", enoughTrials))
		case len(defaults) > 0 && !slices.ContainsFunc(defaults, func(run optimizer.Run) bool { return !run.Failed }):
			warn(cmd, "the defaults fail too")
		}
		return printTuning(cmd.OutOrStdout(), outcome, done, *output)
	}
	return cmd
}

func readKnobs(cmd *cobra.Command, path string) ([]v1alpha1.Knob, error) {
	documents, err := readDocuments(cmd, []string{path})
	if err != nil {
		return nil, err
	}
	documents = slices.DeleteFunc(documents, func(d manifest.Document) bool { return d.Kind != "SearchSpace" })
	if len(documents) != 1 {
		return nil, fmt.Errorf("%s must have one SearchSpace, and has %d", path, len(documents))
	}
	var space v1alpha1.SearchSpace
	err = documents[0].Decode(&space)
	return space.Spec.Knobs, err
}

func printTuning(w io.Writer, outcome optimizer.Outcome, trials int, format string) error {
	if format == "json" {
		return printJSON(w, struct {
			Best     v1alpha1.Settings `json:"best"`
			Improved bool              `json:"improved"`
			Matter   []string          `json:"matter,omitempty"`
			Trials   int               `json:"trials"`
		}{outcome.Best, outcome.Improved, outcome.Matter, trials})
	}
	if !outcome.Improved {
		_, err := fmt.Fprintf(w, "Keep the defaults: %s showed nothing better.\n", humanize.Count(trials, "trial"))
		return err
	}
	values := func(runs []optimizer.Run) (cells string) {
		for _, run := range runs {
			if run.Failed {
				cells += "\tfailed"
			} else {
				cells += fmt.Sprintf("\t%g", run.Value)
			}
		}
		return cells
	}
	table := newTable(w)
	fmt.Fprintln(table, "Better than the defaults:")
	for _, line := range results.DescribeKnobs(outcome.Best, outcome.Matter) {
		fmt.Fprintln(table, " ", humanize.Printable(line))
	}
	fmt.Fprintf(table, "Fresh runs:\n  defaults%s\n  tuned%s\n", values(outcome.Defaults), values(outcome.Candidate))
	return table.Flush()
}
