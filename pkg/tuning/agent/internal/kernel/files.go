package kernel

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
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
	root, err := os.OpenRoot(f[location.Tree])
	if err != nil {
		return nil, err
	}
	defer root.Close()
	paths, err := fs.Glob(root.FS(), location.Pattern)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("this kernel has no %s/%s", location.Tree, location.Pattern)
	}
	entries := make([]entry, len(paths))
	for i, path := range paths {
		e := entry{Setting: name, Tree: location.Tree, Path: path}
		if e.Value, err = f.read(e.location()); err != nil {
			return nil, err
		}
		if strings.Contains(e.Value, "\n") {
			return nil, fmt.Errorf("%s/%s has several lines, and could not be put back", e.Tree, path)
		}
		entries[i] = e
	}
	return entries, nil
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
