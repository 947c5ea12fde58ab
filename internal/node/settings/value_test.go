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
		{"sysctl.net.ipv4.tcp_rmem", "4096\t8192\t8192\n", "4096  8192 8192", true},
		{"sysctl.net.ipv4.tcp_rmem", "4096\t8192\t8192\n", "4096", false},
		{"vm.transparent_hugepages", "always [madvise] never\n", "madvise", true},
		{"vm.transparent_hugepages", "always [madvise] never\n", "always", false},
		{"sysfs./sys/kernel/debug/sched/preempt", "none (voluntary) full\n", "voluntary", true},
		{"sysfs./sys/kernel/mm/lru_gen/enabled", "0x0007\n", "7", true},
		{"sysfs./sys/module/zswap/parameters/enabled", "Y\n", "1", true},
		{"sysctl.kernel.core_pattern", "core [x]\n", "x", false},
		{rps, "00000000,00000010\n", "10", true},
		{rps, "00000000,00000010\n", "16", false},
	} {
		location := mustLocate(t, c.name)
		if got := location.Same(location.Value(c.content), c.written); got != c.same {
			t.Errorf("%s reads %q after %q: same is %v", c.name, c.content, c.written, got)
		}
	}
}

func TestResolve(t *testing.T) {
	for _, c := range []struct{ name, wanted, current, want string }{
		{"sysctl.a.b", ">100", "60", "100"},
		{"sysctl.a.b", "> 10", "60", "60"},
		{"sysctl.a.b", "<10", "18446744073709551615", "10"},
		{"sysctl.a.b", "<100", "60", "60"},
		{"sysctl.a.b", ">1", "1 2", `>1 needs one number to compare with, but the value is "1 2"`},
		{"sysctl.kernel.core_pattern", "|/bin/false", "core", "|/bin/false"},
		{"cpu.governor", "ondemand | powersave", "performance", "powersave"},
		{"cpu.governor", "ondemand|schedutil", "performance", "this kernel offers only performance, powersave"},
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
