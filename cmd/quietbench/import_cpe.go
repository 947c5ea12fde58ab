package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/cli/cpe"
	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/internal/results/format"
)

func newImportCPECommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cpe FILE...",
		Short: "Convert cpe-operator's Benchmarks, operators, search spaces and Tuned profiles",
		Long:  "Convert cpe-operator's files. Whatever cannot be carried over is named on standard error.",
		Args:  cobra.MinimumNArgs(1),
	}
	output := addOutputFlag(cmd, "yaml", "json")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		documents, err := readDocuments(cmd, paths)
		if err != nil {
			return err
		}
		result, err := cpe.Convert(documents)
		if err != nil {
			return err
		}
		if len(result.Others) == len(documents) {
			return errors.New("the files hold nothing of cpe-operator's")
		}
		warn(cmd, result.Warnings...)
		for _, other := range result.Others {
			warn(cmd, other.String()+" is not cpe-operator's, and is left out")
		}
		return printDocuments(cmd.OutOrStdout(), result.Converted, *output)
	}
	return cmd
}

// printDocuments prints what kubectl can apply: YAML documents, or a List in JSON.
func printDocuments(w io.Writer, documents []manifest.Document, output string) error {
	list := metav1.List{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, Items: []runtime.RawExtension{}}
	var stream []byte
	for _, document := range documents {
		text, err := yaml.JSONToYAML(document.JSON)
		if err != nil {
			return err
		}
		stream = fmt.Appendf(stream, "---\n%s", text)
		list.Items = append(list.Items, runtime.RawExtension{Raw: document.JSON})
	}
	if output == "json" {
		return format.JSON(w, list)
	}
	_, err := w.Write(stream)
	return err
}
