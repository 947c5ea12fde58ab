package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/cli/bundle"
	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/internal/cli/override"
	"github.com/quietbench/quietbench/internal/results"
)

// benchmarkFlags say what run and plan are about: Benchmarks, a plain workload, or an image and a command.
type benchmarkFlags struct {
	files     *[]string
	images    []override.Build
	overrides *overrideFlags
	start     startFlags
}

func addBenchmarkFlags(cmd *cobra.Command) *benchmarkFlags {
	f := &benchmarkFlags{files: addFileFlag(cmd), overrides: addOverrideFlags(cmd)}
	f.start.addTo(cmd)
	cmd.Flags().Func("image", "an image, as `[NAME=]IMAGE`, for the command or for the workload in the files; "+
		"can be repeated, baseline first", f.addImage)
	cmd.MarkFlagsMutuallyExclusive("image", "build", "builds")
	return f
}

func (f *benchmarkFlags) addImage(text string) error {
	image, err := override.ParseBuild(text)
	f.images = append(f.images, image)
	return err
}

// read returns the Benchmarks as the flags ask for them, and whether those replace the builds.
// It asks the cluster only if nothing else knows the files' kind of workload. A zero clusterFlags is no cluster.
func (f *benchmarkFlags) read(
	cmd *cobra.Command, command []string, view results.View, cluster clusterFlags,
) (b *bundle.Bundle, replacesBuilds bool, err error) {
	overrides, err := f.overrides.read(cmd, *f.files, view)
	if err != nil {
		return nil, false, err
	}
	if overrides.StartFrom, err = f.start.read(cmd); err != nil {
		return nil, false, err
	}
	documents, err := f.documents(cmd, command)
	if err != nil {
		return nil, false, err
	}
	if b, err = bundle.New(documents, func(warnings ...string) { warn(cmd, warnings...) }); err != nil {
		return nil, false, err
	}
	if err := f.wrap(cmd, b, cluster); err != nil {
		return nil, false, err
	}
	overrides.Builds = append(overrides.Builds, f.images...)
	return b, len(overrides.Builds) > 0, overrides.Apply(b.Benchmarks)
}

func (f *benchmarkFlags) documents(cmd *cobra.Command, command []string) ([]manifest.Document, error) {
	switch {
	case len(*f.files) > 0 && len(command) > 0:
		return nil, fmt.Errorf("unexpected argument %q: the files say what to run, and each needs its own -f", command[0])
	case len(*f.files) > 0:
		return readDocuments(cmd, *f.files)
	case len(f.images) == 0:
		return nil, errors.New("say what to run: -f FILE, --image IMAGE -- COMMAND, or run --local 'COMMAND'")
	}
	job, err := bundle.JobOf(f.images[0].Value, command)
	return []manifest.Document{job}, err
}

// wrap makes a Benchmark if there is none.
func (f *benchmarkFlags) wrap(cmd *cobra.Command, b *bundle.Bundle, cluster clusterFlags) error {
	if len(b.Benchmarks) > 0 && len(f.images) > 0 {
		return errors.New("--image is for a plain workload: give a Benchmark its images with --build")
	}
	if len(b.Benchmarks) > 0 {
		return nil
	}
	err := b.WrapWorkload(len(f.images))
	if !errors.Is(err, bundle.ErrNoWorkload) || cluster.ConfigFlags == nil {
		return err
	}
	if c, connectErr := cluster.connect(); connectErr == nil && b.CompleteFrom(cmd.Context(), c) == nil {
		return b.WrapWorkload(len(f.images))
	}
	return err
}
