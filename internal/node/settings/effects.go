package settings

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/component-helpers/node/util/sysctl"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// The default congestion control, and the list of those that a pod may choose.
var (
	CongestionControl        = Location{Tree: Sysctl, Pattern: "net/ipv4/tcp_congestion_control"}
	AllowedCongestionControl = Location{Tree: Sysctl, Pattern: "net/ipv4/tcp_allowed_congestion_control"}
)

// SideEffects returns the other files that the kernel changes when this one is written, or when its present
// value is written back. They must be restored after it.
func (l Location) SideEffects(value string) []Location {
	dir, file := path.Split(l.Pattern)
	beside := func(patterns ...string) []Location {
		var locations []Location
		for _, pattern := range patterns {
			locations = append(locations, Location{Tree: l.Tree, Pattern: path.Join(dir, pattern)})
		}
		return locations
	}
	switch {
	case l == CongestionControl:
		return []Location{AllowedCongestionControl}
	case l.Tree != Sysfs:
		return nil
	case file == "scheduler" && path.Base(dir) == "queue":
		return beside("nr_requests", "wbt_lat_usec", "iosched/*")
	case strings.HasSuffix(file, "enabled") && strings.Contains(dir, "/transparent_hugepage/"):
		return []Location{{Tree: Sysctl, Pattern: "vm/min_free_kbytes"}}
	case file == "scaling_governor":
		// A governor's tunables are the policy's own, or shared by all policies.
		return beside("energy_performance_preference", value+"/*", "../"+value+"/*")
	}
	return nil
}

// unreached says why a setting, although it reads back, does not change a running workload.
var unreached = map[string]string{
	"sysctl.net.core.default_qdisc":         "only queues that are made later get it, and the interfaces keep theirs",
	"sysctl.kernel.sched_autogroup_enabled": "it groups only processes that are in no cgroup of the CPU controller",
}

// Warnings has a sentence for each setting that does not reach a pod.
func Warnings(tuning v1alpha1.NodeTuning) []string {
	var warnings []string
	for _, name := range slices.Sorted(maps.Keys(tuning.Settings)) {
		if why, listed := unreached[name]; listed {
			warnings = append(warnings, fmt.Sprintf("%s does not reach the workload: %s", name, why))
		}
	}
	return warnings
}

// IsMachineWide reports whether a setting is the same for all nodes that share a kernel.
func IsMachineWide(name string) bool { return namespaceOf(name) == sysctl.UnknownNamespace }

// ChangesMachine reports whether the tuning changes anything that nodes with one kernel have in common.
func ChangesMachine(tuning v1alpha1.NodeTuning) bool {
	names := slices.Collect(maps.Keys(tuning.Settings))
	return tuning.TunedProfile != "" || tuning.DropCaches || slices.ContainsFunc(names, IsMachineWide)
}
