// Package kernel changes a machine's settings and puts them back. It knows
// nothing of the cluster.
package kernel

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/internal/protocol"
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
	// inPods has the values that the pods get in their own namespaces.
	inPods []entry
	// skipped names the optional settings that the machine lacks, and warnings the values that it rounded.
	skipped, warnings []string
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

// Apply changes the settings and reads them back. An error names each setting at
// fault; some may have been changed by then, so Restore must follow.
func (t *Tuner) Apply(run v1alpha1.Run) error {
	if t.dirty {
		return errors.New("earlier settings have not been restored")
	}
	if run.TunedProfile != "" {
		return fmt.Errorf("the TuneD profile %s needs the Node Tuning Operator, and this node is tuned by the agent",
			run.TunedProfile)
	}
	if err := settings.Validate(run.NodeTuning); err != nil {
		return err
	}
	changes, err := t.files.plan(run)
	if err != nil {
		return err
	}
	if len(changes.found) > 0 {
		t.dirty = true
		if err := t.journal.save(changes.found); err != nil {
			return fmt.Errorf("nothing was changed, because the journal cannot be written: %w", err)
		}
	}
	t.found = changes.found
	t.skipped = changes.skipped
	if t.applied, err = t.files.set(changes.onNode); err != nil {
		return err
	}
	if t.inPods, err = t.files.tryForPods(changes.inPods); err != nil {
		return err
	}
	t.warnings = slices.Concat(describeRounding(changes.onNode, t.applied), describeRounding(changes.inPods, t.inPods))
	if run.DropCaches {
		return t.dropCaches()
	}
	return nil
}

// describeRounding has a sentence for each setting that differs between two lists of the same files.
func describeRounding(wanted, got []entry) []string {
	var sentences []string
	var last string
	for i, e := range wanted {
		if got[i].Value != e.Value && e.Setting != last {
			sentences = append(sentences, fmt.Sprintf("the kernel rounded %s from %s to %s", e.Setting, e.Value, got[i].Value))
			last = e.Setting
		}
	}
	return sentences
}

func (t *Tuner) dropCaches() error {
	syscall.Sync() // Dirty pages are not dropped.
	if err := t.files.write(entry{Tree: settings.Sysctl, Path: "vm/drop_caches", Value: "3"}); err != nil {
		return fmt.Errorf("dropping caches: %w", err)
	}
	return nil
}

// ReadBack returns the applied settings' present values.
func (t *Tuner) ReadBack() protocol.ReadBack {
	result := protocol.ReadBack{Values: v1alpha1.Settings{}, Skipped: t.skipped, Warnings: t.warnings}
	distinct := map[string][]string{}
	failed := map[string]bool{}
	for _, e := range t.applied {
		value, err := t.files.check(e)
		if err != nil && !failed[e.Setting] {
			failed[e.Setting] = true
			drift := fmt.Sprintf("setting %s was changed by something else: %v", e.Setting, err)
			result.Drifted = append(result.Drifted, drift)
		}
		if !slices.Contains(distinct[e.Setting], value) {
			distinct[e.Setting] = append(distinct[e.Setting], value)
		}
	}
	for name, list := range distinct {
		result.Values[name] = v1alpha1.Text(strings.Join(list, ", "))
	}
	for _, e := range t.inPods {
		result.Values[e.Setting] = v1alpha1.Text(e.Value)
	}
	return result
}

// Restore puts back the values as found, whoever has changed them since. It
// needs no space on the disk. After an error, call it again.
func (t *Tuner) Restore() (err error) {
	t.applied = nil
	t.inPods = nil
	t.skipped = nil
	t.warnings = nil
	if !t.dirty {
		return nil
	}
	if t.found == nil {
		if t.found, err = t.journal.load(); err != nil {
			return err
		}
	}
	if err := t.files.putBack(t.found); err != nil {
		return err
	}
	if err := t.journal.remove(); err != nil {
		return err
	}
	t.found = nil
	t.dirty = false
	return nil
}
