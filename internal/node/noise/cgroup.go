package noise

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/cpuset"
)

// layout is where one version of cgroups keeps what we read. The directories are relative to the mount point.
type layout struct {
	usageDir, usageFile, usageKey string
	usageUnit                     time.Duration
	throttlingDir                 string
	cpusDir, cpusFile             string
}

var (
	v1 = layout{
		usageDir: "cpuacct", usageFile: "cpuacct.usage", usageUnit: time.Nanosecond,
		throttlingDir: "cpu",
		cpusDir:       "cpuset", cpusFile: "cpuset.effective_cpus",
	}
	v2 = layout{
		usageDir: ".", usageFile: "cpu.stat", usageKey: "usage_usec", usageUnit: time.Microsecond,
		throttlingDir: ".",
		cpusDir:       ".", cpusFile: "cpuset.cpus.effective",
	}
)

// cgroups reads a cgroup mount point. A group is a path inside each of its hierarchies.
type cgroups struct {
	fs.FS
	layout
}

func openCgroups(dir string) cgroups {
	c := cgroups{FS: os.DirFS(dir), layout: v1}
	if c.has("cgroup.controllers") {
		c.layout = v2
	}
	return c
}

func (c cgroups) has(file string) bool {
	_, err := fs.Stat(c, file)
	return err == nil
}

// usage returns the CPU time of a group and the groups below it, also those that have been removed.
func (c cgroups) usage(group string) (time.Duration, error) {
	n, err := readNumber(c, path.Join(c.usageDir, group, c.usageFile), c.usageKey)
	return time.Duration(n) * c.usageUnit, err
}

// nodeUsage returns the node's CPU time, without interrupts as far as it can: a
// benchmark causes them, and they are not charged to it. A root that is not the
// machine's, as when the node is a container, counts none.
func (c cgroups) nodeUsage(interrupts time.Duration) (time.Duration, error) {
	switch {
	case c.layout == v2 && !c.has("cgroup.type"):
		// Only the machine's root lacks that file. It only estimates its usage, and its own tasks are the kernel's threads.
		var sum time.Duration
		for _, group := range c.children(".") {
			used, _ := c.usage(group) // It may have just been removed.
			sum += used
		}
		return sum, nil
	case c.layout == v1 && c.has(path.Join(c.usageDir, "release_agent")):
		// Only the machine's root has that file.
		used, err := c.usage(".")
		return used - interrupts, err
	}
	return c.usage(".")
}

func (c cgroups) children(group string) []string {
	entries, _ := fs.ReadDir(c, path.Join(c.usageDir, group)) // It may have just been removed.
	var children []string
	for _, entry := range entries {
		if entry.IsDir() {
			children = append(children, path.Join(group, entry.Name()))
		}
	}
	return children
}

// findPodRoot returns the group that has all pods, or nothing if the kubelet has not made it yet.
func (c cgroups) findPodRoot() string {
	isPodRoot := func(group string) bool { return strings.HasSuffix(strings.TrimSuffix(group, ".slice"), "kubepods") }
	groups := c.children(".")
	for _, top := range groups {
		groups = append(groups, c.children(top)...) // The kubelet may have a cgroupRoot.
	}
	if i := slices.IndexFunc(groups, isPodRoot); i >= 0 {
		return groups[i]
	}
	return ""
}

// podGroup matches podUID from the cgroupfs driver, and kubepods-QOS-podUID.slice from systemd's.
var podGroup = regexp.MustCompile(`[/-]pod([0-9a-f_-]{32,36})(\.slice)?$`)

// containerGroup matches ID from the cgroupfs driver, and cri-containerd-ID.scope or crio-ID.scope from systemd's.
var containerGroup = regexp.MustCompile(`/(?:cri-containerd-|crio-)?([0-9a-f]{64})(?:\.scope)?$`)

// podGroups finds the pods directly below root, and those in its QoS classes.
func (c cgroups) podGroups(root string) map[types.UID]string {
	pods := map[types.UID]string{}
	for _, child := range c.children(root) {
		candidates := []string{child}
		if !podGroup.MatchString(child) {
			candidates = c.children(child)
		}
		for _, group := range candidates {
			if match := podGroup.FindStringSubmatch(group); match != nil {
				pods[types.UID(strings.ReplaceAll(match[1], "_", "-"))] = group
			}
		}
	}
	return pods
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
