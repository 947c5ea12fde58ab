package tunedconf

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/programs"
)

func lookupIn(profiles map[string]string) Lookup {
	return func(name string) (string, error) {
		if text, ok := profiles[name]; ok {
			return text, nil
		}
		return "", fs.ErrNotExist
	}
}

func check(t *testing.T, got *Import, want v1alpha1.Settings, leftOut ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got.Spec.Settings); diff != "" {
		t.Error(diff)
	}
	all := strings.Join(got.LeftOut, "\n")
	for _, text := range leftOut {
		if !strings.Contains(all, text) || len(leftOut) != len(got.LeftOut) {
			t.Fatalf("want %q among %d, and left out is\n%s", text, len(leftOut), all)
		}
	}
}

func TestFromProfile(t *testing.T) {
	lookup := lookupIn(map[string]string{"base": `
[main]
include=base
[variables]
backlog=1
[sysctl]
vm.swappiness=60
vm.dirty_background_bytes=8192
vm.page-cluster=0
net.core.netdev_max_backlog=${backlog}
[sysfs]
/sys/kernel/mm/ksm/run=1
`})
	got, err := FromProfile("test", "\ufeff"+strings.ReplaceAll(`
[main]
summary = A test
include = base, -optional; gone
[variables]
backlog = 5000
[sysctl]
drop=vm.page-cluster
vm.swappiness = "10" # why
net.core.somaxconn=>2048
kernel.core_pattern=|/bin/x
kernel.panic=5
vm.stat_interval=${f:exec:id}
../../etc/passwd=1
[sysfs]
replace=true
[vm]
transparent_hugepage=never
dirty_background_bytes=10%
[cpu]
energy_perf_bias=powersave|power
force_latency=1
[arm]
type=sysctl
uname_regex=aarch64
vm.swappiness=0
[off]
type=sysctl
enabled=false
vm.swappiness=1
[script]
script=run.sh
`, "\n", "\r\n"), lookup, []string{"sysctl.kernel.panic"})
	if err != nil {
		t.Fatal(err)
	}
	check(t, got, v1alpha1.Settings{
		"sysctl.vm.swappiness": "10", "sysctl.net.core.somaxconn": ">2048",
		"sysctl.net.core.netdev_max_backlog": "5000", "sysctl.kernel.panic": "5",
		"sysctl.vm.dirty_background_ratio": "10", "vm.transparent_hugepages": "never", "cpu.energy_perf_bias": "15",
	}, "include=gone", "core_pattern", "stat_interval", "passwd",
		"dirty_background_bytes", "force_latency", "uname_regex", "never run")
	if err := settings.Validate(got.Spec.NodeTuning); err != nil || got.Spec.Description != "A test" {
		t.Errorf("%+v: %v", got.Spec, err)
	}
}

func TestFromSysctl(t *testing.T) {
	got, err := FromSysctl(`; note
-vm.swappiness = 1
net/ipv4/neigh/eth0.2/gc_stale_time=5
net.ipv4.conf.*.rp_filter=2
-net.ipv4.conf.lo.rp_filter
`, nil)
	if err != nil {
		t.Fatal(err)
	}
	want := v1alpha1.Settings{"sysctl.vm.swappiness": "1", "sysctl.net.ipv4.neigh.eth0/2.gc_stale_time": "5"}
	check(t, got, want, "rp_filter")
	if _, err := FromSysctl("a.b=1\nnonsense\n", nil); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("got %v", err)
	}
}

func TestExportsReadBack(t *testing.T) {
	tuning := v1alpha1.NodeTuning{Settings: v1alpha1.Settings{
		"sysctl.net.ipv4.tcp_rmem": "4096 131072 6291456", "sysctl.vm.dirty_bytes": "8192",
		"sysctl.net.core.somaxconn": ">2048", "cpu.governor": "performance",
		"vm.transparent_hugepage.defrag": "never", "sysfs./sys/kernel/mm/ksm/run": "0",
	}}
	text, err := Profile(tuning)
	if err != nil {
		t.Fatal(err)
	}
	got, err := FromProfile("test", text, lookupIn(nil), nil)
	if err != nil {
		t.Fatal(err)
	}
	check(t, got, tuning.Settings)
	text, err = Sysctl(tuning)
	if text != "net.ipv4.tcp_rmem = 4096 131072 6291456\nvm.dirty_bytes = 8192\n" || err != nil {
		t.Errorf("wrote %q: %v", text, err)
	}
}

func TestDebiansProfiles(t *testing.T) {
	root, err := programs.DebianPackage(t.Context(), "tuned")
	if errors.Is(err, programs.ErrUnavailable) {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	profiles := map[string]string{}
	for _, pattern := range []string{"usr/lib/tuned/*/tuned.conf", "usr/lib/tuned/profiles/*/tuned.conf"} {
		files, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			profiles[filepath.Base(filepath.Dir(file))] = string(text)
		}
	}
	if len(profiles) < 20 {
		t.Fatalf("found %d profiles", len(profiles))
	}
	for name, text := range profiles {
		got, err := FromProfile(name, text, lookupIn(profiles), nil)
		if err != nil {
			t.Fatal(err)
		}
		leftOut := strings.Join(got.LeftOut, "\n")
		if err := settings.Validate(got.Spec.NodeTuning); err != nil || strings.Contains(leftOut, "not found") {
			t.Errorf("%s: leaves out %v: %v", name, got.LeftOut, err)
		}
		if strings.Contains(text, "\n[script]") && !strings.Contains(leftOut, "[script]") {
			t.Errorf("%s: its script is not named in %q", name, got.LeftOut)
		}
		s := got.Spec.Settings
		lowLatency := s["vm.transparent_hugepages"] == "never" && s["cpu.governor"] == "performance"
		if name == "network-latency" && !lowLatency {
			t.Errorf("%s: %v", name, s)
		}
	}
}
