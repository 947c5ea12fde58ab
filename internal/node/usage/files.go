package usage

import (
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/quietbench/quietbench/internal/node/cgroup"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// The units of the kernel's times, in seconds.
const (
	nanosecond  = 1e-9
	microsecond = 1e-6
	userTick    = 0.01
)

// readGroup returns the counters of a pod's cgroup, or of one of its children.
func readGroup(tree cgroup.Tree, disks disks, group string) counters {
	if tree.IsV2 {
		return readV2(tree, disks, group)
	}
	return readV1(tree, disks, group)
}

func readV2(tree fs.FS, disks disks, group string) counters {
	c := counters{}
	cpu := readWords(tree, group, "cpu.stat")
	c.set(v1alpha1.UsageCPUTime, cpu.after("usage_usec"), microsecond)
	c.set(v1alpha1.UsageUserTime, cpu.after("user_usec"), microsecond)
	c.set(v1alpha1.UsageSystemTime, cpu.after("system_usec"), microsecond)
	c.set(v1alpha1.UsageThrottledPeriods, cpu.after("nr_throttled"), 1)
	// The first total is that of the line "some".
	c.set(v1alpha1.UsageCPUWait, readWords(tree, group, "cpu.pressure").after("total"), microsecond)
	c.set(v1alpha1.UsageMemoryPeak, readWords(tree, group, "memory.peak"), 1)
	c.set(v1alpha1.UsagePageFaults, readWords(tree, group, "memory.stat").after("pgfault"), 1)
	// The file has a line for each device that the group has used, and may be empty.
	devices := readWords(tree, group, "io.stat")
	if read, known := disks.total(devices, "rbytes"); known {
		c[v1alpha1.UsageDiskRead] = read
	}
	if written, known := disks.total(devices, "wbytes"); known {
		c[v1alpha1.UsageDiskWritten] = written
	}
	return c
}

// readV1 has no bytes written, because cgroup v1 charges buffered writes to no group.
func readV1(tree fs.FS, disks disks, group string) counters {
	c := counters{}
	c.set(v1alpha1.UsageCPUTime, readWords(tree, "cpuacct", group, "cpuacct.usage"), nanosecond)
	split := readWords(tree, "cpuacct", group, "cpuacct.stat")
	c.set(v1alpha1.UsageUserTime, split.after("user"), userTick)
	c.set(v1alpha1.UsageSystemTime, split.after("system"), userTick)
	c.set(v1alpha1.UsageThrottledPeriods, readWords(tree, "cpu", group, "cpu.stat").after("nr_throttled"), 1)
	// Only a node that also mounts cgroup v2, without controllers, has pressure.
	c.set(v1alpha1.UsageCPUWait, readWords(tree, "unified", group, "cpu.pressure").after("total"), microsecond)
	c.set(v1alpha1.UsageMemoryPeak, readWords(tree, "memory", group, "memory.max_usage_in_bytes"), 1)
	c.set(v1alpha1.UsagePageFaults, readWords(tree, "memory", group, "memory.stat").after("total_pgfault"), 1)
	// A kernel that does not count shows zeros too. A pod has no such count, as it would lose its removed children's.
	devices := readWords(tree, "blkio", group, "blkio.throttle.io_service_bytes")
	if read, known := disks.total(devices, "Read"); known && read > 0 {
		c[v1alpha1.UsageDiskRead] = read
	}
	return c
}

// set takes the first of the words, if there is one and it is a number.
func (c counters) set(name v1alpha1.UsageName, from words, unit float64) {
	if len(from) == 0 {
		return
	}
	if value, err := strconv.ParseFloat(from[0], 64); err == nil {
		c[name] = value * unit
	}
}

// words are those of a file that has "key value" or "key=value".
type words []string

// readWords returns nil only if the file cannot be read.
func readWords(tree fs.FS, pathParts ...string) words {
	content, err := fs.ReadFile(tree, path.Join(pathParts...))
	if err != nil {
		return nil
	}
	return append(words{}, strings.Fields(strings.ReplaceAll(string(content), "=", " "))...)
}

// after returns each word that follows the key.
func (w words) after(key string) words {
	var values words
	for i := 1; i < len(w); i++ {
		if w[i-1] == key {
			values = append(values, w[i])
		}
	}
	return values
}
