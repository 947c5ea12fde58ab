package settings

import (
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func mustLocate(t *testing.T, name string) Location {
	t.Helper()
	location, err := Locate(name)
	if err != nil {
		t.Fatal(err)
	}
	return location
}

func TestReadBack(t *testing.T) {
	const rps = "sysfs./sys/class/net/eth0/queues/rx-0/rps_cpus"
	for _, c := range []struct {
		name, content, written string
		same                   bool
	}{
		{name: "sysctl.net.ipv4.tcp_rmem", content: "4096\t8192\t8192\n", written: "4096  8192 8192", same: true},
		{name: "sysctl.net.ipv4.tcp_rmem", content: "4096\t8192\t8192\n", written: "4096", same: false},
		{name: "vm.transparent_hugepages", content: "always [madvise] never\n", written: "madvise", same: true},
		{name: "vm.transparent_hugepages", content: "always [madvise] never\n", written: "always", same: false},
		{
			name: "sysfs./sys/kernel/debug/sched/preempt", content: "none (voluntary) full\n", written: "voluntary", same: true,
		},
		{name: "sysfs./sys/kernel/mm/lru_gen/enabled", content: "0x0007\n", written: "7", same: true},
		{name: "sysfs./sys/module/zswap/parameters/enabled", content: "Y\n", written: "1", same: true},
		{name: "sysctl.kernel.core_pattern", content: "core [x]\n", written: "x", same: false},
		{name: rps, content: "00000000,00000010\n", written: "10", same: true},
		{name: rps, content: "00000000,00000010\n", written: "16", same: false},
	} {
		location := mustLocate(t, c.name)
		if got := location.Same(location.Value(c.content), c.written); got != c.same {
			t.Errorf("%s reads %q after %q: same is %v", c.name, c.content, c.written, got)
		}
	}
}

func TestResolve(t *testing.T) {
	for _, c := range []struct{ name, wanted, current, want string }{
		{name: "sysctl.a.b", wanted: ">100", current: "60", want: "100"},
		{name: "sysctl.a.b", wanted: "> 10", current: "60", want: "60"},
		{name: "sysctl.a.b", wanted: "<10", current: "18446744073709551615", want: "10"},
		{name: "sysctl.a.b", wanted: "<100", current: "60", want: "60"},
		{
			name: "sysctl.a.b", wanted: ">1", current: "1 2",
			want: `>1 needs one number to compare with, but the value is "1 2"`,
		},
		{name: "sysctl.kernel.core_pattern", wanted: "|/bin/false", current: "core", want: "|/bin/false"},
		{name: "cpu.governor", wanted: "ondemand | powersave", current: "performance", want: "powersave"},
		{
			name: "cpu.governor", wanted: "ondemand|schedutil", current: "performance",
			want: "this kernel has no ondemand|schedutil, only performance, powersave",
		},
	} {
		got, err := mustLocate(t, c.name).Resolve(c.wanted, c.current, []string{"performance", "powersave"})
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s = %q at %q: got %q, want %q", c.name, c.wanted, c.current, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, values := range map[string]v1alpha1.Settings{
		"cut the node off":      {"sysctl.net.ipv4.conf.eth0/1.rp_filter": "1"},
		"cannot be undone":      {"sysctl.kernel.modules_disabled": "1"},
		"features is refused":   {"sysfs./sys/kernel/debug/sched/features": "NO_TTWU_QUEUE"},
		"not known to be harm":  {"sysfs./sys/*/state": "mem"},
		"cancel each other":     {"sysctl.vm.dirty_ratio": "1", "sysctl.vm.dirty_bytes": "8192"},
		"one line":              {"sysctl.vm.swappiness": "1\n2"},
		"one whole number must": {"sysctl.vm.swappiness": ">many"},
	} {
		if err := Validate(v1alpha1.NodeTuning{Settings: values}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", values, err, want)
		}
	}
	allowed := v1alpha1.NodeTuning{Settings: v1alpha1.Settings{"sysctl.vm.min_free_kbytes": "65536"}}
	allowed.AllowDangerous = []string{"sysctl.vm.min_free_kbytes"}
	if err := Validate(allowed); err != nil {
		t.Errorf("allowed by name: %v", err)
	}
}

func TestNoNameLeavesItsTree(t *testing.T) {
	part := rapid.SampledFrom([]string{".", "..", "/", "//", "a", "vm", "*"})
	rapid.Check(t, func(t *rapid.T) {
		prefix := rapid.SampledFrom([]string{"sysctl.", "sysctl.vm.", "sysfs./sys", "sysfs./sys/"}).Draw(t, "prefix")
		name := prefix + strings.Join(rapid.SliceOfN(part, 0, 6).Draw(t, "parts"), "")
		if location, err := Locate(name); err == nil && !filepath.IsLocal(location.Pattern) {
			t.Fatalf("%q leads to %q", name, location.Pattern)
		}
	})
}
