package settings

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestRounds(t *testing.T) {
	for _, c := range []struct {
		name, wanted, got string
		want              bool
	}{
		{"sysfs./sys/block/vda/queue/read_ahead_kb", "130", "128", true},
		{"sysctl.fs.pipe-max-size", "1000000", "1048576", true},
		{"sysctl.a.b", "1 100", "1 104", true},
		{"sysctl.a.b", "15", "20", true},
		{"sysctl.a.b", "1024", "600", false},
		{"sysctl.a.b", "100", "60", false},
		{"sysctl.a.b", "1", "0", false},
		{"sysctl.a.b", "1", "2", false},
		{"sysctl.a.b", "1000000", "4096", false},
		{"sysctl.a.b", "100", "100 200", false},
		{"vm.transparent_hugepages", "always", "never", false},
		{"sysfs./sys/class/net/eth0/queues/rx-0/rps_cpus", "7", "6", false},
	} {
		if got := mustLocate(t, c.name).Rounds(c.wanted, c.got); got != c.want {
			t.Errorf("%s from %s to %s: got %v", c.name, c.wanted, c.got, got)
		}
	}
}

func TestOnlySettingsOutsideNamespacesChangeTheMachine(t *testing.T) {
	for name, want := range map[string]bool{
		"sysctl.vm.swappiness": true, "cpu.governor": true, "sysctl.net.core.rmem_max": true,
		"sysctl.net.ipv4.tcp_rmem": false, "sysctl.kernel.shmmax": false,
	} {
		if got := ChangesMachine(v1alpha1.NodeTuning{Settings: v1alpha1.Settings{name: "1"}}); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAllThatAPodCannotGetIsNamedAtOnce(t *testing.T) {
	tuning := v1alpha1.NodeTuning{Settings: v1alpha1.Settings{"sysctl.net.core.somaxconn": "1", "sysctl.kernel.shmmax": "1"}}
	_, err := ForPod(tuning, &corev1.PodSpec{})
	if err == nil || !strings.Contains(err.Error(), "somaxconn") || !strings.Contains(err.Error(), "shmmax") {
		t.Errorf("got %v", err)
	}
}

func TestOptionalNamesOnlySettings(t *testing.T) {
	tuning := v1alpha1.NodeTuning{Settings: v1alpha1.Settings{"cpu.governor": "a"}, Optional: []string{"cpu.govenor"}}
	if err := Validate(tuning); err == nil || !strings.Contains(err.Error(), "cpu.govenor") {
		t.Errorf("got %v", err)
	}
}
