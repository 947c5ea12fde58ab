package main

import (
	"bytes"
	"io"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/cli/tunedfiles"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func newImportTunedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tuned PATH...",
		Short: "Convert TuneD profiles and sysctl.d files to TuningProfiles",
		Long: "Print a TuningProfile for each PATH: a tuned.conf or its directory, a sysctl.d file or directory,\n" +
			"or the name of an installed TuneD profile. What cannot be carried over is named on standard\n" +
			"error. A profile's scripts and functions are never run.",
		Example: "  quietbench import tuned /usr/lib/tuned/network-latency | kubectl apply -f -\n" +
			"  quietbench import tuned /etc/sysctl.d/90-database.conf",
		Args: cobra.MinimumNArgs(1),
	}
	var importer tunedfiles.Importer
	cmd.Flags().StringSliceVar(&importer.Dirs, "profile-dir", tunedfiles.InstalledDirs,
		"where included profiles are looked for, after the profile's own siblings")
	cmd.Flags().StringSliceVar(&importer.AllowDangerous, "allow-dangerous", nil,
		"settings to carry over although they are dangerous, by name")
	output := addOutputFlag(cmd, "yaml", "json")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		all, err := importer.ImportAll(paths)
		if err != nil {
			return err
		}
		var profiles []*v1alpha1.TuningProfile
		for _, imported := range all {
			printLeftOut(cmd, imported.Profile.Name, imported.LeftOut)
			for _, warning := range imported.Warnings {
				warn(cmd, imported.Profile.Name+": "+warning)
			}
			if len(imported.Profile.Spec.Settings) == 0 {
				warn(cmd, imported.Profile.Name+" has no settings")
			}
			profiles = append(profiles, imported.Profile)
		}
		return printProfiles(cmd.OutOrStdout(), profiles, *output)
	}
	return cmd
}

func printProfiles(w io.Writer, profiles []*v1alpha1.TuningProfile, output string) error {
	if output == "json" {
		return format.JSON(w, profiles)
	}
	var documents [][]byte
	for _, profile := range profiles {
		document, err := yaml.Marshal(profile)
		if err != nil {
			return err
		}
		documents = append(documents, document)
	}
	_, err := w.Write(bytes.Join(documents, []byte("---\n")))
	return err
}
