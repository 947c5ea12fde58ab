package noise

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/utils/cpuset"

	"github.com/quietbench/quietbench/internal/node/cgroup"
)

// layout is where one version of cgroups keeps what we read. The directories are relative to the mount point.
type layout struct {
	usageDir, usageFile, usageKey string
	usageUnit                     time.Duration
	// The part of the usage that was spent in the kernel, in the same directory and unit.
	systemFile, systemKey string
	throttlingDir         string
	cpusDir, cpusFile     string
}

var (
	v1 = layout{
		usageDir: "cpuacct", usageFile: "cpuacct.usage", usageUnit: time.Nanosecond,
		systemFile:    "cpuacct.usage_sys",
		throttlingDir: "cpu",
		cpusDir:       "cpuset", cpusFile: "cpuset.effective_cpus",
	}
	v2 = layout{
		usageDir: ".", usageFile: "cpu.stat", usageKey: "usage_usec", usageUnit: time.Microsecond,
		systemFile: "cpu.stat", systemKey: "system_usec",
		throttlingDir: ".",
		cpusDir:       ".", cpusFile: "cpuset.cpus.effective",
	}
)

// cgroups reads the counters in a cgroup mount point.
type cgroups struct {
	cgroup.Tree
	layout
}

func openCgroups(dir string) cgroups {
	c := cgroups{Tree: cgroup.Open(dir), layout: v1}
	if c.IsV2 {
		c.layout = v2
	}
	return c
}

// usage returns the CPU time of a group and the groups below it, also those that have been removed.
func (c cgroups) usage(group string) (time.Duration, error) {
	n, err := readNumber(c, path.Join(c.usageDir, group, c.usageFile), c.usageKey)
	return time.Duration(n) * c.usageUnit, err
}

// systemTime returns the part of a group's usage that was spent in the kernel, or 0 if the group has gone.
func (c cgroups) systemTime(group string) time.Duration {
	n, _ := readNumber(c, path.Join(c.usageDir, group, c.systemFile), c.systemKey)
	return time.Duration(n) * c.usageUnit
}

// isMachineRoot is false for a node that is a container, whose root is one cgroup among others.
func (c cgroups) isMachineRoot() bool {
	if c.layout == v2 {
		return !c.Has("cgroup.type")
	}
	return c.Has(path.Join(c.usageDir, "release_agent"))
}

// processUsage returns the CPU time of the node's processes. kernel is that of the kernel's threads and interrupts.
func (c cgroups) processUsage(kernel time.Duration) (time.Duration, error) {
	switch {
	case !c.isMachineRoot():
		return c.usage(".")
	case c.layout == v1:
		used, err := c.usage(".")
		return used - kernel, err
	}
	// On v2 the machine's root only estimates its usage.
	var sum time.Duration
	for _, group := range c.Children(".") {
		used, _ := c.usage(group) // It may have just been removed.
		sum += used
	}
	return sum, nil
}

// services returns the groups below one that hold processes outside pods: systemd's units, or else its children.
func (c cgroups) services(parent, podRoot string) []string {
	var services []string
	for _, group := range c.Children(parent) {
		switch {
		case group == podRoot:
		case strings.HasSuffix(group, ".slice") || strings.HasPrefix(podRoot, group+"/"):
			services = append(services, c.services(group, podRoot)...)
		default:
			services = append(services, group)
		}
	}
	return services
}

func (c cgroups) throttling(group string) (Throttling, error) {
	file := path.Join(c.throttlingDir, group, "cpu.stat")
	periods, err := readNumber(c, file, "nr_periods")
	if err != nil {
		return Throttling{}, err
	}
	throttled, err := readNumber(c, file, "nr_throttled")
	return Throttling{Periods: periods, Throttled: throttled}, err
}

// cpus returns the CPUs that a group may use. It is empty if the group has no cpuset controller.
func (c cgroups) cpus(group string) cpuset.CPUSet {
	content, _ := fs.ReadFile(c, path.Join(c.cpusDir, group, c.cpusFile))
	set, _ := cpuset.Parse(strings.TrimSpace(string(content)))
	return set
}

// readNumber returns the number after the first "key " or "key=", or with no key the first word.
func readNumber(fsys fs.FS, file, key string) (int64, error) {
	content, err := fs.ReadFile(fsys, file)
	if err != nil {
		return 0, err
	}
	words := strings.Fields(strings.ReplaceAll(string(content), "=", " "))
	i := slices.Index(words, key) + 1
	keyMissing := key != "" && i == 0
	if keyMissing || i >= len(words) {
		return 0, fmt.Errorf("%s has no %q", file, key)
	}
	return strconv.ParseInt(words[i], 10, 64)
}
