package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/cli/bundle"
	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
)

func addFileFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArrayP("filename", "f", nil, "manifest `FILE`, or - for standard input; can be repeated")
}

// openInput opens a file, or standard input for "-".
func openInput(cmd *cobra.Command, path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(cmd.InOrStdin()), nil
	}
	return os.Open(path)
}

func readDocuments(cmd *cobra.Command, paths []string) ([]manifest.Document, error) {
	var all []manifest.Document
	for _, path := range paths {
		file, err := openInput(cmd, path)
		if err != nil {
			return nil, err
		}
		documents, warnings, err := manifest.Read(file, path)
		file.Close()
		if err != nil {
			return nil, err
		}
		warn(cmd, warnings...)
		all = append(all, documents...)
	}
	return all, nil
}

func readBundle(cmd *cobra.Command, paths []string) (*bundle.Bundle, error) {
	documents, err := readDocuments(cmd, paths)
	if err != nil {
		return nil, err
	}
	return bundle.New(documents, func(warnings ...string) { warn(cmd, warnings...) })
}

// readAllResults reads saved results, CSV files and tools' logs.
func readAllResults(cmd *cobra.Command, paths []string, options parse.Options) ([]*results.Document, error) {
	var docs []*results.Document
	for _, path := range paths {
		doc, err := readResults(cmd, path, options)
		if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
	return docs, nil
}

func readResults(cmd *cobra.Command, path string, options parse.Options) (*results.Document, error) {
	file, err := openInput(cmd, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	name := path
	if path == "-" {
		name = "results"
		path = "standard input"
	}
	doc, err := format.Read(file, name, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return doc, nil
}
