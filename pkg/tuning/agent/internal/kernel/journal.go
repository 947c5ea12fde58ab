package kernel

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

const (
	journalVersion = 1
	journalPrefix  = "journal-"
)

// A journal is the file that holds the values as found, for as long as any may
// differ. Its name has the boot's ID, so another boot's is known without reading it.
type journal string

type journalContent struct {
	Version int     `json:"version"`
	Found   []entry `json:"found"`
}

// openJournal drops the journals of other boots, whose settings are gone, and any half-written one.
func openJournal(dir, bootID string) (journal, error) {
	own := journalPrefix + bootID + ".json"
	files, err := os.ReadDir(dir)
	for _, file := range files {
		name := file.Name()
		// A half-written journal's name starts with a dot.
		isJournal := strings.HasPrefix(strings.TrimPrefix(name, "."), journalPrefix)
		if isJournal && name != own {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
	}
	return journal(filepath.Join(dir, own)), err
}

// save returns once the entries are on disk. A crash leaves all of them or none.
func (j journal) save(found []entry) error {
	content, err := json.Marshal(journalContent{Version: journalVersion, Found: found})
	if err != nil {
		return err
	}
	dir := filepath.Dir(string(j))
	if err := renameio.WriteFile(string(j), content, 0o600, renameio.WithTempDir(dir)); err != nil {
		return err
	}
	return syncDir(dir)
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

// load returns the saved entries, or none if there is no journal.
func (j journal) load() ([]entry, error) {
	found, err := j.read()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s (rebooting the node discards it): %w", j, err)
	}
	return found, nil
}

func (j journal) read() ([]entry, error) {
	raw, err := os.ReadFile(string(j))
	if err != nil {
		return nil, err
	}
	var content journalContent
	if err := json.Unmarshal(raw, &content); err != nil {
		return nil, err
	}
	if content.Version != journalVersion {
		return nil, fmt.Errorf("the journal has version %d, and this agent reads version %d", content.Version, journalVersion)
	}
	return content.Found, nil
}

func (j journal) remove() error {
	if err := os.Remove(string(j)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
