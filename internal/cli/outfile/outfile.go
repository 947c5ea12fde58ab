// Package outfile names the files that a long command will write, and checks beforehand that it can.
package outfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ForEach returns a path for each name. With several, results.json becomes results-NAME.json.
func ForEach(path string, names []string) []string {
	if len(names) == 1 {
		return []string{path}
	}
	extension := filepath.Ext(path)
	var paths []string
	for _, name := range names {
		paths = append(paths, strings.TrimSuffix(path, extension)+"-"+name+extension)
	}
	return paths
}

// Check returns an error for a path that cannot be written, is there twice, or is one of the inputs.
// It leaves all files as they are.
func Check(paths, inputs []string) error {
	for i, path := range paths {
		isSame := func(other string) bool { return sameFile(path, other) }
		if slices.ContainsFunc(inputs, isSame) {
			return fmt.Errorf("%s is an input, and would be overwritten", path)
		}
		if slices.ContainsFunc(paths[:i], isSame) {
			return fmt.Errorf("%s would be written twice", path)
		}
		if err := checkWritable(path); err != nil {
			return fmt.Errorf("the results could not be saved: %w", err)
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	return filepath.Clean(a) == filepath.Clean(b)
}

func checkWritable(path string) error {
	info, err := os.Stat(path)
	if err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		// To open and close it would end its reader's input.
		return nil
	}
	isNew := errors.Is(err, fs.ErrNotExist)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil || !isNew {
		return err
	}
	// The path may be a link to the file that has just been made.
	made, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return os.Remove(made)
}
