package kernel

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

const swappiness = "/proc/sys/vm/swappiness"

func newMachine(t *testing.T) *lab.Machine {
	m, err := lab.NewMachine(t.TempDir(), "first")
	lab.Check(t, err)
	return m
}

func open(t *testing.T, m *lab.Machine) *Tuner {
	tuner, err := Open(m.Dir+"/proc", m.Dir+"/sys", m.Dir+"/state")
	lab.Check(t, err)
	t.Cleanup(func() { tuner.Close() })
	return tuner
}

func apply(t *testing.T, tuner *Tuner, values v1alpha1.Settings) error {
	lab.Check(t, tuner.Restore())
	return tuner.Apply(v1alpha1.Run{NodeTuning: v1alpha1.NodeTuning{Settings: values}})
}

// crashTuned leaves a machine with swappiness changed, and its journal.
func crashTuned(t *testing.T) (*lab.Machine, string) {
	m := newMachine(t)
	tuner := open(t, m)
	lab.Check(t, apply(t, tuner, v1alpha1.Settings{"sysctl.vm.swappiness": "1"}))
	lab.Check(t, tuner.Close())
	return m, string(tuner.journal)
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestEachFileGetsItsOwnValueBack(t *testing.T) {
	m := newMachine(t)
	const cpufreq = "/sys/devices/system/cpu/cpufreq/"
	const thp = "/sys/kernel/mm/transparent_hugepage/enabled"
	lab.Check(t, errors.Join(
		m.Write(cpufreq+"policy1/scaling_governor", "schedutil"),
		m.Write(cpufreq+"policy1/scaling_available_governors", "schedutil performance"),
		m.Write(thp, "always [madvise] never\n")))
	tuner := open(t, m)
	lab.Check(t, apply(t, tuner, v1alpha1.Settings{
		"cpu.governor": "ondemand|performance", "vm.transparent_hugepages": "never", "sysctl.vm.dirty_bytes": "8192",
	}))
	lab.Check(t, m.Write("/proc/sys/vm/dirty_ratio", "0")) // As the kernel would.
	if read := tuner.ReadBack(); read.Values["cpu.governor"] != "ondemand, performance" || len(read.Drifted) > 0 {
		t.Errorf("read back %+v", read)
	}
	wantError(t, tuner.Apply(v1alpha1.Run{}), "not been restored")

	lab.Check(t, tuner.Restore())
	for path, want := range map[string]string{
		cpufreq + "policy0/scaling_governor": "powersave", cpufreq + "policy1/scaling_governor": "schedutil",
		thp: "madvise", "/proc/sys/vm/dirty_ratio": "20", "/proc/sys/vm/dirty_bytes": "0",
	} {
		if got := m.Read(path); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
}

// The pair is a setting of the whole machine, so its rules are modelled here.
func TestPairsConvergeInEitherOrder(t *testing.T) {
	ratio := entry{Path: "ratio", Value: "20"}
	bytes := entry{Path: "bytes", Value: "0"}
	for _, found := range [][]entry{{ratio, bytes}, {bytes, ratio}} {
		kernel := map[string]string{"ratio": "0", "bytes": "8192"}
		check := func(e entry) error {
			if kernel[e.Path] != e.Value {
				return errors.New("differs")
			}
			return nil
		}
		write := func(e entry) error {
			if e == bytes {
				return syscall.EINVAL
			}
			kernel = map[string]string{"ratio": "0", "bytes": "0"}
			kernel[e.Path] = e.Value
			return nil
		}
		err := describe(converge(found, check, write))
		if err != nil || !maps.Equal(kernel, map[string]string{"ratio": "20", "bytes": "0"}) {
			t.Errorf("restoring %v gave %v, %v", found, kernel, err)
		}
	}
}

func TestNothingIsWrittenThatCouldNotBePutBack(t *testing.T) {
	m := newMachine(t)
	tuner := open(t, m)
	outside := filepath.Join(t.TempDir(), "outside")
	lab.Check(t, errors.Join(
		os.WriteFile(outside, []byte("untouched"), 0o644),
		os.Symlink(outside, m.Dir+"/proc/sys/vm/link"),
		m.Write("/proc/sys/vm/table", "1\n2\n"),
		m.Write("/proc/sys/vm/dirty_ratio", "0")))
	for name, want := range map[string]string{
		"sysctl.vm.link": "this kernel has no", "sysctl.vm.table": "several lines", "sysctl.vm.dirty_bytes": "is 0 too",
	} {
		wantError(t, apply(t, tuner, v1alpha1.Settings{"sysctl.vm.swappiness": "1", name: "8192"}), want)
	}
	if content, _ := os.ReadFile(outside); string(content) != "untouched" || m.Read(swappiness) != "60" {
		t.Errorf("the file outside has %q, and swappiness is %s", content, m.Read(swappiness))
	}
}

func TestJournalThatCannotBeWritten(t *testing.T) {
	m := newMachine(t)
	tuner := open(t, m)
	lab.Check(t, tuner.Restore())
	lab.Check(t, os.Remove(m.Dir+"/state"))
	err := tuner.Apply(v1alpha1.Run{NodeTuning: v1alpha1.NodeTuning{Settings: v1alpha1.Settings{"sysctl.vm.swappiness": "1"}}})
	changed := m.Changed()
	restoreErr := tuner.Restore()
	lab.Check(t, os.Mkdir(m.Dir+"/state", 0o700))

	wantError(t, err, "journal cannot be written")
	if len(changed) > 0 || restoreErr != nil {
		t.Errorf("%v were changed, and restoring gave %v", changed, restoreErr)
	}
	lab.Check(t, apply(t, tuner, v1alpha1.Settings{"sysctl.vm.swappiness": "1"}))
}

func TestAnotherBootsJournalIsDropped(t *testing.T) {
	m, journal := crashTuned(t)
	lab.Check(t, errors.Join(m.Write("/proc/sys/kernel/random/boot_id", "second"), m.Write(swappiness, "30")))
	lab.Check(t, open(t, m).Restore())
	if _, err := os.Stat(journal); err == nil || m.Read(swappiness) != "30" {
		t.Errorf("swappiness is %s, and the journal gives %v", m.Read(swappiness), err)
	}
}

func TestUnreadableJournalIsKept(t *testing.T) {
	for content, want := range map[string]string{
		`{"version": 2}`: "version 2",
		`{"vers`:         "cannot read",
		"":               "cannot read",
	} {
		m, journal := crashTuned(t)
		lab.Check(t, os.WriteFile(journal, []byte(content), 0o600))
		tuner := open(t, m)
		wantError(t, tuner.Restore(), want)
		wantError(t, tuner.Restore(), want)
		wantError(t, tuner.Apply(v1alpha1.Run{}), "not been restored")
	}
}

func TestSettingOfARemovedDeviceNeedsNoRestore(t *testing.T) {
	m, _ := crashTuned(t)
	lab.Check(t, os.Remove(m.Dir+swappiness))
	lab.Check(t, open(t, m).Restore())
}
