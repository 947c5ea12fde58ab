// Package tunedfiles finds TuneD profiles and sysctl.d files on this machine, and
// makes TuningProfiles of them. Their syntax is the job of package tunedconf.
package tunedfiles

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

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/quietbench/quietbench/internal/node/tunedconf"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const profileFile = "tuned.conf"

// InstalledDirs are where TuneD looks for profiles, in its order.
var InstalledDirs = []string{"/etc/tuned/profiles", "/etc/tuned", "/usr/lib/tuned/profiles", "/usr/lib/tuned"}

// Importer converts files to TuningProfiles.
type Importer struct {
	// Dirs are where profiles are looked for by name.
	Dirs []string
	// AllowDangerous names the settings to carry over although they are dangerous.
	AllowDangerous []string
}

// Imported is one converted file or directory.
type Imported struct {
	Profile *v1alpha1.TuningProfile
	// LeftOut names what could not be carried over.
	LeftOut []string
	// Warnings name what was carried over, and does not reach every pod.
	Warnings []string
}

// ImportAll converts each path: a tuned.conf or its directory, a sysctl.d file
// or directory, or the name of an installed profile.
func (im Importer) ImportAll(paths []string) ([]Imported, error) {
	var all []Imported
	names := map[string]bool{}
	for _, path := range paths {
		imported, err := im.importPath(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		name := imported.Profile.Name
		if names[name] {
			return nil, fmt.Errorf("%s: an earlier path is named %s too", path, name)
		}
		names[name] = true
		all = append(all, imported)
	}
	return all, nil
}

var (
	iniSection  = regexp.MustCompile(`(?m)^\s*\[`)
	tunedObject = regexp.MustCompile(`apiVersion"?: *["']?tuned\.openshift\.io/`)
)

func (im Importer) importPath(path string) (Imported, error) {
	path, err := im.locate(path)
	if err != nil {
		return Imported{}, err
	}
	text, err := readText(path)
	if err != nil {
		return Imported{}, err
	}
	if strings.TrimSpace(text) == "" {
		return Imported{}, errors.New("the file is empty")
	}
	name := strings.TrimSuffix(filepath.Base(path), ".conf")
	var converted *tunedconf.Import
	switch {
	case tunedObject.MatchString(text):
		err = errors.New("this is OpenShift's Tuned object: `quietbench import cpe` reads it")
	case filepath.Base(path) == profileFile:
		name = filepath.Base(filepath.Dir(path))
		siblings := filepath.Dir(filepath.Dir(path))
		converted, err = im.convertProfile(path, text, slices.Concat([]string{siblings}, im.Dirs))
	case iniSection.MatchString(text):
		converted, err = im.convertProfile(path, text, im.Dirs)
	default:
		converted, err = tunedconf.FromSysctl(text, im.AllowDangerous)
	}
	if err != nil {
		return Imported{}, err
	}
	profile := newTuningProfile(objectName(name), converted.Spec)
	return Imported{Profile: profile, LeftOut: converted.LeftOut, Warnings: converted.Warnings()}, nil
}

// locate returns the absolute path of the file or sysctl.d directory that the user means.
func (im Importer) locate(path string) (string, error) {
	isBareName := filepath.Base(path) == path
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && isBareName {
		if installed, err := findProfile(path, im.Dirs, ""); err == nil {
			path = installed
		}
	}
	if _, err := os.Stat(filepath.Join(path, profileFile)); err == nil {
		path = filepath.Join(path, profileFile)
	}
	return filepath.Abs(path)
}

func (im Importer) convertProfile(path, text string, includeDirs []string) (*tunedconf.Import, error) {
	readIncluded := func(name string) (string, error) {
		// A profile may include the installed one of its own name.
		file, err := findProfile(name, includeDirs, path)
		if err != nil {
			return "", err
		}
		return readText(file)
	}
	return tunedconf.FromProfile(path, text, readIncluded, im.AllowDangerous)
}

// findProfile returns the first tuned.conf of that name, other than the file skip.
func findProfile(name string, dirs []string, skip string) (string, error) {
	for _, dir := range dirs {
		file := filepath.Join(dir, name, profileFile)
		if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) && file != skip {
			return file, err
		}
	}
	return "", fs.ErrNotExist
}

// readText returns a file's text, or that of a directory's *.conf files in order.
func readText(path string) (string, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return readFile(path)
	}
	var texts []string
	for _, entry := range entries {
		if entry.IsDir() || !strings.HasSuffix(entry.Name(), ".conf") {
			continue
		}
		text, err := readText(filepath.Join(path, entry.Name()))
		if err != nil {
			return "", err
		}
		texts = append(texts, text)
	}
	if len(texts) == 0 {
		return "", errors.New("the directory has no .conf file")
	}
	return strings.Join(texts, "\n"), nil
}

func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(text, tunedconf.MaxBytes+1))
	return string(data), err
}
