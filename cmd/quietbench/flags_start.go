package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/benchmark/earlier"
	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// startFlags name an earlier search for the tuner to start from. A command that lacks the flags has the zero value.
type startFlags struct{ path, scenario string }

func (f *startFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "start-from", "", "guide the tuner by the search in this `FILE` of saved results")
	cmd.Flags().StringVar(&f.scenario, "start-scenario", "",
		"the scenario of --start-from, as `NAME=VALUE,...`, if it has several")
}

// files is empty without --start-from.
func (f *startFlags) files() []string { return lo.Compact([]string{f.path}) }

// read returns nil without --start-from.
func (f *startFlags) read(cmd *cobra.Command) (*v1alpha1.EarlierSearch, error) {
	switch given := cmd.Flags().Changed("start-from"); {
	case !given && f.scenario != "":
		return nil, errors.New("--start-scenario needs --start-from")
	case !given:
		return nil, nil
	case f.path == "":
		return nil, errors.New("--start-from needs a file")
	}
	doc, err := readResults(cmd, f.path, parse.Options{})
	if err != nil {
		return nil, fmt.Errorf("--start-from: %w", err)
	}
	search, warnings, err := earlier.FromResults(doc, f.scenario)
	if err != nil {
		return nil, fmt.Errorf("--start-from: %s: %w", f.path, err)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Starting from %s that looked for %s %s.\n",
		humanize.Count(len(search.Runs), "earlier run"), search.Better, humanize.Printable(cmp.Or(search.Metric, "values")))
	warn(cmd, warnings...)
	return search, nil
}
