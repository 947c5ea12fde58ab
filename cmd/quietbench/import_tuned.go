package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/quietbench/quietbench/internal/node/tunedconf"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const tunedConf = "tuned.conf"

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
	installed := []string{"/etc/tuned/profiles", "/etc/tuned", "/usr/lib/tuned/profiles", "/usr/lib/tuned"}
	dirs := cmd.Flags().StringSlice("profile-dir", installed, "where included profiles are looked for, after the profile's own siblings")
	allowed := cmd.Flags().StringSlice("allow-dangerous", nil, "settings to carry over although they are dangerous, by name")
	output := addOutputFlag(cmd, "yaml", "json")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		var profiles []*v1alpha1.TuningProfile
		var documents []string
		for _, path := range paths {
			name, converted, err := importTuned(path, *dirs, *allowed)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			if name = objectName(name); slices.ContainsFunc(profiles, func(p *v1alpha1.TuningProfile) bool { return p.Name == name }) {
				return fmt.Errorf("%s: an earlier path is named %s too", path, name)
			}
			printLeftOut(cmd.ErrOrStderr(), name, converted.LeftOut)
			if len(converted.Spec.Settings) == 0 {
				warn(cmd, name+" has no settings")
			}
			profiles = append(profiles, newTuningProfile(name, converted.Spec))
			text, err := yamlText(profiles[len(profiles)-1])
			if err != nil {
				return err
			}
			documents = append(documents, text)
		}
		if *output == "json" {
			return printJSON(cmd.OutOrStdout(), profiles)
		}
		_, err := io.WriteString(cmd.OutOrStdout(), strings.Join(documents, "---\n"))
		return err
	}
	return cmd
}

var iniSection = regexp.MustCompile(`(?m)^\s*\[`)

func importTuned(path string, dirs, allowed []string) (string, *tunedconf.Import, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && filepath.Base(path) == path {
		if found, err := findProfile(path, dirs); err == nil {
			path = found
		}
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", nil, err
	}
	if _, err := os.Stat(filepath.Join(path, tunedConf)); err == nil {
		path = filepath.Join(path, tunedConf)
	}
	text, err := readConf(path)
	if err != nil {
		return "", nil, err
	}
	if strings.TrimSpace(text) == "" {
		return "", nil, errors.New("it is empty")
	}
	name := strings.TrimSuffix(filepath.Base(path), ".conf")
	if filepath.Base(path) == tunedConf {
		name = filepath.Base(filepath.Dir(path))
		dirs = slices.Concat([]string{filepath.Dir(filepath.Dir(path))}, dirs)
	} else if !iniSection.MatchString(text) {
		converted, err := tunedconf.FromSysctl(text, allowed)
		return name, converted, err
	}
	converted, err := tunedconf.FromProfile(path, text, func(name string) (string, error) {
		// A profile may include the installed one of its own name.
		file, err := findProfile(name, dirs, path)
		if err != nil {
			return "", err
		}
		return readConf(file)
	}, allowed)
	return name, converted, err
}

func findProfile(name string, dirs []string, except ...string) (string, error) {
	for _, dir := range dirs {
		file := filepath.Join(dir, name, tunedConf)
		if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) && !slices.Contains(except, file) {
			return file, err
		}
	}
	return "", fs.ErrNotExist
}

// readConf returns a file's text, or that of a directory's *.conf files in order.
func readConf(path string) (string, error) {
	if entries, err := os.ReadDir(path); err == nil {
		var texts []string
		for _, entry := range entries {
			if !entry.IsDir() && strings.HasSuffix(entry.Name(), ".conf") {
				text, err := readConf(filepath.Join(path, entry.Name()))
				if err != nil {
					return "", err
				}
				texts = append(texts, text)
			}
		}
		if len(texts) == 0 {
			return "", errors.New("the directory has no .conf file")
		}
		return strings.Join(texts, "\n"), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), tunedconf.MaxBytes+1))
	return string(data), err
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// objectName makes text fit to name an object or a label, and keeps clear of the reserved profiles.
func objectName(text string) string {
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	name = strings.Trim(name[:min(len(name), validation.DNS1123LabelMaxLength)], "-")
	if name == "" || name == v1alpha1.DefaultProfile || name == v1alpha1.TunedProfile {
		return strings.TrimSuffix("imported-"+name, "-")
	}
	return name
}
