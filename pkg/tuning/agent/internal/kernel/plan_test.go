package kernel

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

func TestMissingSettings(t *testing.T) {
	m := newMachine(t)
	lab.Check(t, m.Write("/sys/devices/system/cpu/cpufreq/policy0/scaling_available_governors", "performance powersave"))
	tuner := open(t, m)
	run := v1alpha1.Run{NodeTuning: v1alpha1.NodeTuning{Settings: v1alpha1.Settings{
		"cpu.boost": "1", "cpu.governor": "ondemand", "cpu.min_perf_pct": "100", "sysctl.vm.swappiness": "1",
	}}}
	lab.Check(t, tuner.Restore())
	err := tuner.Apply(run)
	wantError(t, err, "cpu.boost")
	wantError(t, err, "cpu.min_perf_pct")

	run.Optional = []string{"cpu.boost", "cpu.governor", "cpu.min_perf_pct", "sysctl.vm.swappiness"}
	lab.Check(t, tuner.Apply(run))
	read := tuner.ReadBack()
	if diff := cmp.Diff(run.Optional[:3], read.Skipped); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(v1alpha1.Settings{"sysctl.vm.swappiness": "1"}, read.Values); diff != "" {
		t.Error(diff)
	}
}

func TestThePodsOwnSettingsAreNotWrittenOnTheNode(t *testing.T) {
	const name = "sysctl.net.ipv4.tcp_rmem"
	m := newMachine(t)
	tuner := open(t, m)
	lab.Check(t, tuner.Restore())
	tuning := v1alpha1.NodeTuning{Settings: v1alpha1.Settings{name: "4096 8192 8192"}}
	lab.Check(t, tuner.Apply(v1alpha1.Run{NodeTuning: tuning, PodSettings: []string{name}}))
	if diff := cmp.Diff(tuning.Settings, tuner.ReadBack().Values); diff != "" || len(m.Changed()) > 0 {
		t.Errorf("%v were changed, and the record differs by %s", m.Changed(), diff)
	}
}

func TestASettingOfThePodsInterfaceIsNotTried(t *testing.T) {
	for path, want := range map[string]bool{
		"net/ipv4/conf/eth0/rp_filter": true, "net/ipv6/neigh/eth0/gc_stale_time": true,
		"net/ipv4/conf/all/rp_filter": false, "net/ipv4/tcp_rmem": false,
	} {
		if got := needsPodInterface(entry{Path: path}); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}

// A later agent restores, so the side effects must be in the journal. test/kernel has the real ones.
func TestSideEffectsArePutBack(t *testing.T) {
	const queue = "/sys/block/vda/queue/"
	found := map[string]string{
		queue + "scheduler": "mq-deadline", queue + "nr_requests": "64", queue + "iosched/read_expire": "100",
		"/proc/sys/vm/min_free_kbytes":                                          "20000",
		"/proc/sys/net/ipv4/tcp_congestion_control":                             "cubic",
		"/proc/sys/net/ipv4/tcp_allowed_congestion_control":                     "reno cubic",
		"/sys/devices/system/cpu/cpufreq/policy0/energy_performance_preference": "power",
	}
	m := newMachine(t)
	for path, value := range found {
		lab.Check(t, m.Write(path, value))
	}
	tuner := open(t, m)
	lab.Check(t, apply(t, tuner, v1alpha1.Settings{
		"sysfs./sys/block/*/queue/scheduler": "bfq", "vm.transparent_hugepages": "never",
		"sysctl.net.ipv4.tcp_congestion_control": "bbr", "cpu.governor": "performance",
	}))
	for path := range found {
		lab.Check(t, m.Write(path, "changed"))
	}
	lab.Check(t, tuner.Close())
	lab.Check(t, open(t, m).Restore())
	for path, want := range found {
		if got := m.Read(path); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
}

func TestARefusalForLackOfRightsHasAHint(t *testing.T) {
	differs := func(entry) error { return errors.New("differs") }
	denied := func(entry) error { return os.NewSyscallError("write", syscall.EPERM) }
	if err := describe(converge([]entry{{}}, differs, denied)); !strings.Contains(err.Error(), "agent.securityContext") {
		t.Errorf("got %v", err)
	}
}
