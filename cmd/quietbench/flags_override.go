package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/cli/override"
	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
)

// overrideFlags change what the files' Benchmarks run.
type overrideFlags struct {
	builds     []override.Build
	buildsFile string
	params     []override.Param
	parser     *parserFlags

	repetitions, warmups int32
	// replacesHistory is set for a command that takes the builds of a Benchmark with spec.history for its own.
	replacesHistory bool
}

func addOverrideFlags(cmd *cobra.Command) *overrideFlags {
	f := &overrideFlags{parser: addParserFlags(cmd)}
	flags := cmd.Flags()
	flags.Func("build", "a build, as `[NAME=]VALUE`, in place of spec.builds; can be repeated, baseline first", f.addBuild)
	flags.StringVar(&f.buildsFile, "builds", "", "`FILE` with a build on each line, oldest first, or - for standard input")
	flags.Func("set", "the values of a matrix parameter, as `NAME=VALUE,...`; can be repeated", f.addParam)
	flags.Int32Var(&f.repetitions, "repetitions", 0, "run each variant `N` times (default: until precise enough)")
	flags.Int32Var(&f.warmups, "warmups", 0, "start each block with `N` runs that do not count")
	cmd.MarkFlagsMutuallyExclusive("build", "builds")
	return f
}

func (f *overrideFlags) addBuild(text string) error {
	build, err := override.ParseBuild(text)
	f.builds = append(f.builds, build)
	return err
}

func (f *overrideFlags) addParam(text string) error {
	param, err := override.ParseParam(text)
	f.params = append(f.params, param)
	return err
}

func (f *overrideFlags) read(cmd *cobra.Command, manifests []string, view results.View) (override.Overrides, error) {
	overrides := override.Overrides{Builds: f.builds, Params: f.params, Metrics: view.Metrics, Minimize: view.Minimize}
	overrides.AppendsToHistory = !f.replacesHistory
	overrides.GateLimit = view.FailIfWorse
	overrides.ComparesOtherwise = view.Baseline != "" || view.Earlier != nil || (view.Minimize && len(view.Metrics) == 0)
	overrides.Repetitions = f.repetitions
	if cmd.Flags().Changed("repetitions") && f.repetitions < 1 {
		return overrides, errors.New("--repetitions must be at least 1")
	}
	if cmd.Flags().Changed("warmups") {
		overrides.Warmups = &f.warmups
	}
	var err error
	if overrides.Parser, err = f.parser.options(parse.Options{}); err != nil {
		return overrides, err
	}
	if !cmd.Flags().Changed("builds") {
		return overrides, nil
	}
	if f.buildsFile == "-" && slices.Contains(manifests, "-") {
		return overrides, errors.New("-f and --builds cannot both read standard input")
	}
	file, err := openInput(cmd, f.buildsFile)
	if err != nil {
		return overrides, fmt.Errorf("--builds: %w", err)
	}
	defer file.Close()
	if overrides.Builds, err = override.ReadBuilds(file); err != nil {
		return overrides, fmt.Errorf("--builds %s: %w", f.buildsFile, err)
	}
	return overrides, nil
}
