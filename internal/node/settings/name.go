// Package settings knows the node settings that quietbench can change: their
// names, their files, which pods they reach, and which are too dangerous. It
// is pure, so the planner, the extender and the agent all validate alike.
package settings

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/component-helpers/node/util/sysctl"
)

// The prefixes of the names that stand for any sysctl, and for any file in sysfs.
const (
	SysctlPrefix = "sysctl."
	SysfsPrefix  = "sysfs."
)

// Tree is the file system that a setting lives in.
type Tree string

// The trees, by their usual mount points.
const (
	Sysctl Tree = "/proc/sys"
	Sysfs  Tree = "/sys"
)

// Location is where a setting's files are.
type Location struct {
	Tree Tree
	// Pattern is a clean path below the tree. In Sysfs it may have wildcards.
	Pattern string
}

// shorthands are named as in TuneD's [vm] and [cpu] sections.
var shorthands = map[string]string{
	"vm.transparent_hugepages":          "kernel/mm/transparent_hugepage/enabled",
	"vm.transparent_hugepage.defrag":    "kernel/mm/transparent_hugepage/defrag",
	"cpu.governor":                      "devices/system/cpu/cpufreq/policy*/scaling_governor",
	"cpu.energy_performance_preference": "devices/system/cpu/cpufreq/policy*/energy_performance_preference",
	"cpu.energy_perf_bias":              "devices/system/cpu/cpu[0-9]*/power/energy_perf_bias",
	"cpu.min_perf_pct":                  "devices/system/cpu/intel_pstate/min_perf_pct",
	"cpu.max_perf_pct":                  "devices/system/cpu/intel_pstate/max_perf_pct",
	"cpu.no_turbo":                      "devices/system/cpu/intel_pstate/no_turbo",
	"cpu.boost":                         "devices/system/cpu/cpufreq/boost",
}

var (
	sysctlName = regexp.MustCompile(`^[a-z0-9_]+(\.[A-Za-z0-9_-]+(/[A-Za-z0-9_-]+)*)+$`)
	sysfsPath  = regexp.MustCompile(`^/sys(/[A-Za-z0-9_.:,@+*?\[\]-]+)+$`)
)

// Locate finds a setting's files by its name. No name leads out of its tree.
func Locate(name string) (Location, error) {
	if key, ok := strings.CutPrefix(name, SysctlPrefix); ok {
		if !sysctlName.MatchString(key) {
			return Location{}, fmt.Errorf("setting %q: a sysctl is named like sysctl.vm.swappiness", name)
		}
		// In a sysctl's name a dot is a directory and a slash is a dot.
		return Location{Tree: Sysctl, Pattern: strings.NewReplacer(".", "/", "/", ".").Replace(key)}, nil
	}
	if file, ok := strings.CutPrefix(name, SysfsPrefix); ok {
		if _, err := path.Match(file, ""); err != nil || !sysfsPath.MatchString(file) || path.Clean(file) != file {
			return Location{}, fmt.Errorf("setting %q: a sysfs setting is a plain path below /sys", name)
		}
		return Location{Tree: Sysfs, Pattern: strings.TrimPrefix(file, "/sys/")}, nil
	}
	if pattern, ok := shorthands[name]; ok {
		return Location{Tree: Sysfs, Pattern: pattern}, nil
	}
	return Location{}, fmt.Errorf("setting %q is unknown: use sysctl.NAME, sysfs./sys/PATH or one of %s",
		name, strings.Join(slices.Sorted(maps.Keys(shorthands)), ", "))
}

// namespaceOf returns the kind of kernel namespace that has its own value of a setting, if any.
func namespaceOf(name string) sysctl.Namespace {
	key, ok := strings.CutPrefix(name, SysctlPrefix)
	if !ok || slices.Contains(globalNetSysctls, key) {
		return sysctl.UnknownNamespace
	}
	namespace, _, _ := sysctl.GetNamespace(key)
	return namespace
}

// globalNetSysctls are under net. and yet have one value for the whole machine.
var globalNetSysctls = []string{
	"net.core.rmem_max", "net.core.wmem_max", "net.core.rmem_default", "net.core.wmem_default",
	"net.core.netdev_max_backlog", "net.core.netdev_budget", "net.core.netdev_budget_usecs", "net.core.dev_weight",
	"net.core.busy_poll", "net.core.busy_read", "net.core.default_qdisc", "net.core.rps_sock_flow_entries",
	"net.ipv4.tcp_mem", "net.ipv4.udp_mem", "net.ipv4.tcp_max_orphans",
	"net.nf_conntrack_max", "net.netfilter.nf_conntrack_max", "net.netfilter.nf_conntrack_buckets",
}
