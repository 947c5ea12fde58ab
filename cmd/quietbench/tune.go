package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/cli/localrun"
	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/internal/cli/tuneadvice"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/optimizer"
)

const (
	maxTuneTrials = 1000
	// minUsefulTrials cover the tuner's initial runs, one proposal and three closing pairs.
	minUsefulTrials = 16
)

type tuneOptions struct {
	tuner   optimizer.Options
	space   string
	trials  int
	timeout time.Duration
	output  *string
	start   startFlags
	save    string
}

func newTuneCommand() *cobra.Command {
	var o tuneOptions
	cmd := &cobra.Command{
		Use:   "tune --space FILE -- COMMAND [ARG...]",
		Short: "Search for the best settings of a local command",
		Long: "Run the cluster's tuner on a local command. The command reads the knobs as one JSON object of\n" +
			"strings on standard input, applies them, and prints its measurement as its last line. Absent\n" +
			"knobs keep their defaults, and a non-zero exit is a failed trial. The last trials measure the\n" +
			"best guess and the defaults afresh; unless they support a gain, the advice is to keep the defaults.",
		Example: "  quietbench tune --space space.yaml --trials 30 -- ./measure.sh",
		Args:    cobra.MinimumNArgs(1),
		RunE:    o.run,
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&o.space, "space", "", "`FILE` with a SearchSpace (required)")
	flags.IntVar(&o.trials, "trials", 60, "most runs of the command, the closing ones included")
	flags.DurationVar(&o.timeout, "timeout", 0,
		"fail a run that takes longer, and end its children; it then cannot read the terminal (default: no limit)")
	flags.Int64Var(&o.tuner.Seed, "seed", 0, "seed of the tuner's choices")
	flags.BoolVar(&o.tuner.Minimize, "minimize", false, "lower measurements are better")
	flags.StringVar(&o.save, "save", "", "write the runs as JSON to this `FILE`, for --start-from and report")
	o.start.addTo(cmd)
	o.output = addOutputFlag(cmd, "text", "json")
	cobra.CheckErr(cmd.MarkFlagRequired("space"))
	return cmd
}

func (o *tuneOptions) run(cmd *cobra.Command, args []string) (err error) {
	if o.trials < 1 || o.trials > maxTuneTrials {
		return fmt.Errorf("--trials must be from 1 to %d", maxTuneTrials)
	}
	saved, err := o.prepare(cmd)
	if err != nil {
		return err
	}
	tuner, err := optimizer.New(o.tuner)
	if err != nil {
		return fmt.Errorf("%s: %w", o.space, err)
	}
	measurer := localrun.Measurer{Args: args, Timeout: o.timeout, Stderr: cmd.ErrOrStderr()}
	done := 0
	printRun := func(knobs v1alpha1.Settings, result string) {
		done++
		settings := cmp.Or(humanize.Pairs(knobs, " "), "the defaults")
		fmt.Fprintf(cmd.ErrOrStderr(), "%d/%d %s: %s\n", done, o.trials, settings, result)
	}
	outcome, err := tuner.Tune(o.trials, saved.Recording(func(knobs v1alpha1.Settings) (optimizer.Run, error) {
		value, err := measurer.Measure(cmd.Context(), knobs)
		if errors.Is(err, localrun.ErrFailed) {
			printRun(knobs, err.Error())
			return optimizer.Run{Failed: true}, nil
		}
		if err != nil {
			return optimizer.Run{}, err
		}
		printRun(knobs, fmt.Sprint(value))
		return optimizer.Run{Value: value}, nil
	}))
	saveErr := o.saveRuns(cmd, saved, outcome, err)
	defer func() { err = errors.Join(err, saveErr) }()
	if err != nil {
		return err
	}
	if !outcome.Improved {
		o.warnWhyNoGain(cmd, outcome)
	}
	advice := tuneadvice.New(outcome, o.tuner.Minimize)
	if *o.output == "json" {
		return format.JSON(cmd.OutOrStdout(), advice)
	}
	return advice.WriteText(cmd.OutOrStdout(), args)
}

func (o *tuneOptions) warnWhyNoGain(cmd *cobra.Command, outcome optimizer.Outcome) {
	failed := func(run optimizer.Run) bool { return run.Failed }
	switch {
	case o.trials < minUsefulTrials && len(o.tuner.Earlier) == 0:
		warn(cmd, fmt.Sprintf("fewer than %d trials are too few to find a gain and confirm it", minUsefulTrials))
	case len(outcome.Defaults) > 0 && lo.EveryBy(outcome.Defaults, failed):
		warn(cmd, "the defaults fail too")
	}
}

func readSpace(cmd *cobra.Command, path string) (*v1alpha1.SearchSpaceSpec, error) {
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
	return &space.Spec, err
}
