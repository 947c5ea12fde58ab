package main

import (
	"errors"
	"fmt"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/benchmark/earlier"
	"github.com/quietbench/quietbench/internal/cli/outfile"
	"github.com/quietbench/quietbench/internal/node/searchspace"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/optimizer"
)

// prepare fills in the tuner's options from the files, and checks all of them before anything runs.
func (o *tuneOptions) prepare(cmd *cobra.Command) (*earlier.Recorder, error) {
	space, err := readSpace(cmd, o.space)
	if err != nil {
		return nil, err
	}
	knobs, err := searchspace.Parse(space.Knobs)
	if err == nil {
		_, err = searchspace.NewRules(knobs, space.Constraints)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.space, err)
	}
	start, err := o.start.read(cmd)
	if err != nil {
		return nil, err
	}
	better := lo.Ternary(o.tuner.Minimize, v1alpha1.Lower, v1alpha1.Higher)
	if err := earlier.CheckDirection(start, better); err != nil {
		return nil, fmt.Errorf("--start-from: %w: check --minimize", err)
	}
	warnings, err := earlier.Check(start, knobs, v1alpha1.MetricSelector{})
	if err != nil {
		return nil, fmt.Errorf("--start-from: %w", err)
	}
	warn(cmd, warnings...)
	o.tuner.Knobs = space.Knobs
	o.tuner.Constraints = space.Constraints
	o.tuner.Earlier = earlier.Runs(start, better)
	return &earlier.Recorder{Defaults: searchspace.Defaults(knobs), Better: better}, o.checkSave(cmd)
}

func (o *tuneOptions) checkSave(cmd *cobra.Command) error {
	switch {
	case !cmd.Flags().Changed("save"):
		return nil
	case o.save == "" || o.save == "-":
		return errors.New("--save needs a file")
	}
	return outfile.Check([]string{o.save}, append(o.start.files(), o.space))
}

// saveRuns also keeps the runs of a tuning that has ended with an error, such as an interruption.
func (o *tuneOptions) saveRuns(
	cmd *cobra.Command, recorder *earlier.Recorder, outcome optimizer.Outcome, tuningErr error,
) error {
	if o.save == "" {
		return nil
	}
	file := savedFile{write: writeResultsJSON}
	if tuningErr != nil {
		return file.save(cmd, recorder.Unfinished(), o.save)
	}
	return file.save(cmd, recorder.Finished(outcome), o.save)
}
