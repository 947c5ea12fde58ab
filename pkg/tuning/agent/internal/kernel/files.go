package kernel

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/quietbench/quietbench/internal/node/settings"
)

// files are the two trees that settings live in, by their directories. They are
// opened as os.Root, so that no path or link leads out of them.
type files map[settings.Tree]string

// entry is a value for one file. Its JSON is part of the journal's format.
type entry struct {
	Setting string        `json:"setting"`
	Tree    settings.Tree `json:"tree"`
	Path    string        `json:"path"`
	Value   string        `json:"value"`
}

func (e entry) location() settings.Location { return settings.Location{Tree: e.Tree, Pattern: e.Path} }

// current returns an entry for each file of a setting, with the value that it has now.
func (f files) current(name string) ([]entry, error) {
	location, err := settings.Locate(name)
	if err != nil {
		return nil, err
	}
	paths, err := f.glob(location)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%w %s/%s", settings.ErrMissing, location.Tree, location.Pattern)
	}
	entries := make([]entry, len(paths))
	for i, path := range paths {
		if entries[i], err = f.fill(entry{Setting: name, Tree: location.Tree, Path: path}); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// sideEffects returns the other files that a write to this one can change, with the values that they have now.
func (f files) sideEffects(of entry) []entry {
	var entries []entry
	for _, location := range of.location().SideEffects(of.Value) {
		paths, _ := f.glob(location) // The tree has just been opened for the file itself.
		for _, path := range paths {
			// A file that cannot be read has no value to lose.
			if e, err := f.fill(entry{Setting: of.Setting, Tree: location.Tree, Path: path}); err == nil {
				entries = append(entries, e)
			}
		}
	}
	return entries
}

func (f files) glob(location settings.Location) ([]string, error) {
	root, err := os.OpenRoot(f[location.Tree])
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return fs.Glob(root.FS(), location.Pattern)
}

// fill gives an entry the value that its file has now.
func (f files) fill(e entry) (entry, error) {
	var err error
	if e.Value, err = f.read(e.location()); err != nil {
		return entry{}, err
	}
	if strings.Contains(e.Value, "\n") {
		return entry{}, fmt.Errorf("%s/%s has several lines, and could not be put back", e.Tree, e.Path)
	}
	return e, nil
}

func (f files) read(file settings.Location) (string, error) {
	root, err := os.OpenRoot(f[file.Tree])
	if err != nil {
		return "", err
	}
	defer root.Close()
	content, err := root.ReadFile(file.Pattern)
	return file.Value(string(content)), err
}

func (f files) write(e entry) error {
	root, err := os.OpenRoot(f[e.Tree])
	if err != nil {
		return err
	}
	defer root.Close()
	file, err := root.OpenFile(e.Path, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	// Without the newline, an empty value would not be written at all.
	_, err = file.WriteString(e.Value + "\n")
	return errors.Join(err, file.Close())
}

// check returns the file's value, and an error unless that is the entry's.
func (f files) check(e entry) (string, error) {
	value, err := f.read(e.location())
	if err == nil && !e.location().Same(value, e.Value) {
		err = fmt.Errorf("it reads %q, not %q", value, e.Value)
	}
	return value, err
}

// set writes the entries, and returns them with the values that the kernel has rounded to.
func (f files) set(wanted []entry) ([]entry, error) {
	check := func(e entry) error {
		_, err := f.check(e)
		return err
	}
	got := slices.Clone(wanted)
	failures := slices.DeleteFunc(converge(wanted, check, f.write), func(failed failure) bool {
		value, err := f.read(failed.location())
		rounded := !failed.refused && err == nil && failed.location().Rounds(failed.Value, value)
		if rounded {
			got[slices.Index(wanted, failed.entry)].Value = value
		}
		return rounded
	})
	return got, describe(failures)
}

// putBack writes the values as found. A device or a module that has gone has taken its settings with it.
// That is decided at each step, since a scheduler's files come back with the scheduler.
func (f files) putBack(found []entry) error {
	check := func(e entry) error {
		_, err := f.check(e)
		if err != nil && f.gone(e) {
			return nil
		}
		return err
	}
	return describe(converge(found, check, f.write))
}

// gone reports whether a file no longer exists, in a tree that does.
func (f files) gone(e entry) bool {
	root, err := os.OpenRoot(f[e.Tree])
	if err != nil {
		return false
	}
	defer root.Close()
	_, err = root.Stat(e.Path)
	return errors.Is(err, fs.ErrNotExist)
}
