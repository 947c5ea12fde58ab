package settings

import (
	"maps"
	"path"
	"slices"
)

// dangerousSysctls maps a harm to patterns below /proc/sys.
var dangerousSysctls = map[string][]string{
	"the kubelet relies on it": {
		"vm/overcommit_memory", "vm/panic_on_oom", "kernel/panic", "kernel/keys/*", "vm/nr_hugepages*",
	},
	"it can cut the node off": {
		"net/ipv4/ip_forward", "net/ipv4/vs/*", "net/bridge/*", "net/ipv[46]/conf/*/*",
		"net/nf_conntrack_max", "net/netfilter/nf_conntrack_max", "kernel/hostname",
		"net/ipv4/ip_default_ttl", "net/ipv[46]/neigh/*/gc_thresh*", "net/ipv[46]/route/max_size",
	},
	"it can stop the node": {
		"vm/min_free_kbytes", "kernel/panic_*", "kernel/*_panic", "kernel/pid_max", "kernel/threads-max",
		"fs/file-max", "fs/nr_open", "kernel/sysrq", "user/max_*_namespaces", "fs/mount-max",
	},
	"it cannot be undone": {
		"kernel/modules_disabled", "kernel/kexec_load_*", "kernel/unprivileged_bpf_disabled",
		"kernel/yama/ptrace_scope", "kernel/tainted", "kernel/usermodehelper/*",
	},
	"it names a program for the kernel to run": {
		"kernel/modprobe", "kernel/hotplug", "kernel/core_pattern", "kernel/poweroff_cmd", "fs/binfmt_misc/*",
	},
	"it is an action, not a setting": {
		"vm/drop_caches", "vm/compact_memory", "vm/stat_refresh", "net/ipv[46]/route/flush",
	},
}

// harmlessSysfs are patterns below /sys. All else there must be listed under
// allowDangerous, because wildcards and links make a list of harmful files useless.
var harmlessSysfs = []string{
	"kernel/mm/transparent_hugepage/*", "kernel/mm/transparent_hugepage/*/*", "kernel/mm/ksm/*", "kernel/mm/lru_gen/*",
	"kernel/debug/sched/*", "block/*/queue/*", "class/net/*/queues/*/[rx]ps_*",
	"devices/system/cpu/cpufreq/boost", "devices/system/cpu/cpufreq/*/*", "devices/system/cpu/cpu*/cpufreq/*",
	"devices/system/cpu/intel_pstate/*", "devices/system/cpu/cpu*/power/*", "devices/system/cpu/cpu*/cpuidle/*/disable",
}

// harmOf returns why a setting is dangerous, or "".
func harmOf(location Location) string {
	matches := func(pattern string) bool {
		matched, _ := path.Match(pattern, location.Pattern)
		return matched
	}
	if location.Tree == Sysfs {
		// This file reads as all flags at once, and takes one at a time.
		if reaches, _ := path.Match(location.Pattern, "kernel/debug/sched/features"); reaches {
			return "it cannot be undone"
		}
		if slices.ContainsFunc(harmlessSysfs, matches) {
			return ""
		}
		return "it is not known to be harmless"
	}
	for _, harm := range slices.Sorted(maps.Keys(dangerousSysctls)) {
		if slices.ContainsFunc(dangerousSysctls[harm], matches) {
			return harm
		}
	}
	return ""
}
