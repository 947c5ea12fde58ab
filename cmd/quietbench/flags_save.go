package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/cli/outfile"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/internal/results/report"
)

// saveFlags name the files that keep a run's results.
type saveFlags struct {
	files []savedFile
}

type savedFile struct {
	path  string
	write func(io.Writer, *results.Document) error
}

func addSaveFlags(cmd *cobra.Command) *saveFlags {
	f := &saveFlags{}
	writeJSON := func(w io.Writer, doc *results.Document) error { return format.Write(w, "json", doc, format.Options{}) }
	cmd.Flags().Func("save", "write the results as JSON to this `FILE`, for compare and report", f.add(writeJSON))
	cmd.Flags().Func("report", "write the HTML report to this `FILE`", f.add(report.Write))
	return f
}

func (f *saveFlags) add(write func(io.Writer, *results.Document) error) func(string) error {
	return func(path string) error {
		if path == "" || path == "-" {
			return errors.New("name a file")
		}
		f.files = append(f.files, savedFile{path: path, write: write})
		return nil
	}
}

// check refuses now what would fail after hours of measuring.
func (f *saveFlags) check(benchmarks, manifests []string) error {
	var paths []string
	for _, file := range f.files {
		paths = append(paths, outfile.ForEach(file.path, benchmarks)...)
	}
	return outfile.Check(paths, manifests)
}

// write saves the results of the i-th Benchmark, which are nil if it has none.
func (f *saveFlags) write(cmd *cobra.Command, doc *results.Document, benchmarks []string, i int) error {
	var errs []error
	for _, file := range f.files {
		path := outfile.ForEach(file.path, benchmarks)[i]
		if doc == nil {
			warn(cmd, "there are no results to write to "+path)
			continue
		}
		// An earlier file is replaced only by a whole one.
		var content bytes.Buffer
		err := file.write(&content, doc)
		if err == nil {
			err = os.WriteFile(path, content.Bytes(), 0o666)
		}
		if err == nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "Wrote", path)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
