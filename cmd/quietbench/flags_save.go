package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/cli/launch"
	"github.com/quietbench/quietbench/internal/cli/outfile"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/internal/results/report"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// saveFlags name the files that keep a run's results.
type saveFlags struct {
	files []savedFile
	// isOneFleet is set if there are several Benchmarks, all with everyNode. They then share one report.
	isOneFleet bool
}

type savedFile struct {
	path     string
	write    func(io.Writer, *results.Document) error
	isReport bool
}

func addSaveFlags(cmd *cobra.Command) *saveFlags {
	f := &saveFlags{}
	cmd.Flags().Func("save", "write the results as JSON to this `FILE`, for compare and report",
		f.add(savedFile{write: writeResultsJSON}))
	cmd.Flags().Func("report", "write the HTML report to this `FILE`",
		f.add(savedFile{write: report.Write, isReport: true}))
	return f
}

func writeResultsJSON(w io.Writer, doc *results.Document) error {
	return format.Write(w, "json", doc, format.Options{})
}

func (f *saveFlags) add(file savedFile) func(string) error {
	return func(path string) error {
		if path == "" || path == "-" {
			return errors.New("name a file")
		}
		file.path = path
		f.files = append(f.files, file)
		return nil
	}
}

// expect notes which Benchmarks will run.
func (f *saveFlags) expect(benchmarks []*v1alpha1.Benchmark) {
	onEveryNode := func(b *v1alpha1.Benchmark) bool { return b.Spec.EveryNode }
	f.isOneFleet = len(benchmarks) > 1 && lo.EveryBy(benchmarks, onEveryNode)
}

func (f *saveFlags) isShared(file savedFile) bool { return file.isReport && f.isOneFleet }

// check refuses now what would fail after hours of measuring.
func (f *saveFlags) check(benchmarks, manifests []string) error {
	var paths []string
	for _, file := range f.files {
		if f.isShared(file) {
			paths = append(paths, file.path)
		} else {
			paths = append(paths, outfile.ForEach(file.path, benchmarks)...)
		}
	}
	return outfile.Check(paths, manifests)
}

// writeShared saves the report that the Benchmarks of a fleet share.
func (f *saveFlags) writeShared(cmd *cobra.Command, outcomes []launch.Outcome) error {
	var errs []error
	for _, file := range f.files {
		if f.isShared(file) {
			errs = append(errs, file.save(cmd, launch.JoinFleets(outcomes)[0].Document, file.path))
		}
	}
	return errors.Join(errs...)
}

// write saves the results of the i-th Benchmark, which are nil if it has none.
func (f *saveFlags) write(cmd *cobra.Command, doc *results.Document, benchmarks []string, i int) error {
	var errs []error
	for _, file := range f.files {
		if !f.isShared(file) {
			errs = append(errs, file.save(cmd, doc, outfile.ForEach(file.path, benchmarks)[i]))
		}
	}
	return errors.Join(errs...)
}

func (f savedFile) save(cmd *cobra.Command, doc *results.Document, path string) error {
	if doc == nil {
		warn(cmd, "there are no results to write to "+path)
		return nil
	}
	// An earlier file is replaced only by a whole one.
	var content bytes.Buffer
	if err := f.write(&content, doc); err != nil {
		return err
	}
	if err := os.WriteFile(path, content.Bytes(), 0o666); err != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "Wrote", path)
	return nil
}
