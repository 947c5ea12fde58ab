// Package kernel changes a machine's settings and puts them back. It knows
// nothing of the cluster.
package kernel

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Tuner applies one set of settings at a time. The values as found are in its
// journal before any is changed, so a later Tuner can restore what this one could not.
type Tuner struct {
	// BootID is the running kernel's.
	BootID string

	files    files
	journal  journal
	lock     *flock.Flock
	cpuModel string

	// dirty is true from the start, or from the first write, until a restore has succeeded.
	dirty bool
	// found has the values to restore, and applied the values that the files should have until then.
	found, applied []entry
}

// Open takes the mount points of proc and sysfs, and the journal's directory,
// which only one Tuner can have. Restore must succeed before Apply can.
func Open(procDir, sysDir, stateDir string) (*Tuner, error) {
	t := &Tuner{
		files:    files{settings.Sysctl: filepath.Join(procDir, "sys"), settings.Sysfs: sysDir},
		cpuModel: cpuModel(procDir),
		dirty:    true,
	}
	var err error
	t.BootID, err = t.files.read(settings.Location{Tree: settings.Sysctl, Pattern: "kernel/random/boot_id"})
	if err != nil {
		return nil, fmt.Errorf("reading the boot ID: %w", err)
	}
	if err := os.MkdirAll(stateDir, 0o700); err != nil {
		return nil, err
	}
	// Locking the directory itself needs no space on the disk.
	t.lock = flock.New(stateDir, flock.SetFlag(os.O_RDONLY))
	if locked, err := t.lock.TryLock(); !locked {
		return nil, errors.Join(fmt.Errorf("cannot lock %s: is another agent running on this node?", stateDir), err)
	}
	if t.journal, err = openJournal(stateDir, t.BootID); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// Close unlocks the journal's directory. It restores nothing.
func (t *Tuner) Close() error { return t.lock.Unlock() }

// Apply changes the settings and reads them back. An error names the setting;
// some may have been changed by then, so Restore must follow.
func (t *Tuner) Apply(tuning v1alpha1.NodeTuning) error {
	if t.dirty {
		return errors.New("earlier settings have not been restored")
	}
	if tuning.TunedProfile != "" {
		return fmt.Errorf("the TuneD profile %s needs the Node Tuning Operator, and this node is tuned by the agent",
			tuning.TunedProfile)
	}
	if err := settings.Validate(tuning); err != nil {
		return err
	}
	var found, wanted []entry
	for _, name := range slices.Sorted(maps.Keys(tuning.Settings)) {
		before, after, err := t.plan(name, string(tuning.Settings[name]))
		if err != nil {
			return settingError(name, err)
		}
		found = append(found, before...)
		wanted = append(wanted, after...)
	}
	if len(found) > 0 {
		t.dirty = true
		if err := t.journal.save(found); err != nil {
			return fmt.Errorf("nothing was changed, because the journal cannot be written: %w", err)
		}
	}
	t.found = found
	t.applied = wanted
	if _, err := t.converge(wanted); err != nil {
		return err
	}
	if tuning.DropCaches {
		return t.dropCaches()
	}
	return nil
}

// plan returns the values that a setting's write will change, and what to write.
func (t *Tuner) plan(name, value string) (found, wanted []entry, err error) {
	found, err = t.files.current(name)
	if err != nil {
		return nil, nil, err
	}
	for _, e := range found {
		var available string
		if list, ok := e.location().Choices(); ok {
			available, _ = t.files.read(list) // Without a list, the write will tell.
		}
		e.Value, err = e.location().Resolve(value, e.Value, strings.Fields(available))
		if err != nil {
			return nil, nil, err
		}
		wanted = append(wanted, e)
	}
	pair, paired := settings.PairOf(name)
	if !paired {
		return found, wanted, nil
	}
	// The kernel sets the other of the pair to 0, so its value must be restored too.
	other, err := t.files.current(pair.Other(name))
	if err != nil {
		return nil, nil, err
	}
	// The kernel takes no 0 for bytes, and clears them only when the ratio changes.
	if name == pair.Bytes && found[0].Value == "0" && other[0].Value == "0" {
		return nil, nil, fmt.Errorf("its value of 0 could not be put back, because %s is 0 too", pair.Ratio)
	}
	return append(found, other...), wanted, nil
}

func (t *Tuner) converge(entries []entry) ([]entry, error) {
	check := func(e entry) error {
		_, err := t.files.check(e)
		return err
	}
	return converge(entries, check, t.files.write)
}

func (t *Tuner) dropCaches() error {
	syscall.Sync() // Dirty pages are not dropped.
	if err := t.files.write(entry{Tree: settings.Sysctl, Path: "vm/drop_caches", Value: "3"}); err != nil {
		return fmt.Errorf("dropping caches: %w", err)
	}
	return nil
}

// ReadBack returns the applied settings' present values, and a sentence for each that has drifted.
func (t *Tuner) ReadBack() (values v1alpha1.Settings, drifted []string) {
	distinct := map[string][]string{}
	failed := map[string]bool{}
	for _, e := range t.applied {
		value, err := t.files.check(e)
		if err != nil && !failed[e.Setting] {
			failed[e.Setting] = true
			drifted = append(drifted, fmt.Sprintf("setting %s was changed by something else: %v", e.Setting, err))
		}
		if !slices.Contains(distinct[e.Setting], value) {
			distinct[e.Setting] = append(distinct[e.Setting], value)
		}
	}
	values = v1alpha1.Settings{}
	for name, list := range distinct {
		values[name] = v1alpha1.Text(strings.Join(list, ", "))
	}
	return values, drifted
}

// Restore puts back the values as found, whoever has changed them since. It
// needs no space on the disk. After an error, call it again for the rest.
func (t *Tuner) Restore() (err error) {
	t.applied = nil
	if !t.dirty {
		return nil
	}
	if t.found == nil {
		if t.found, err = t.journal.load(); err != nil {
			return err
		}
	}
	// A device or a module that has gone has taken its settings with it.
	remaining := slices.DeleteFunc(slices.Clone(t.found), t.files.gone)
	if t.found, err = t.converge(remaining); err != nil {
		return err
	}
	if err := t.journal.remove(); err != nil {
		return err
	}
	t.dirty = false
	return nil
}
