package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// scratchSettings are the kernel settings that a Machine boots with.
var scratchSettings = map[string]string{
	"proc/sys/vm/swappiness":                                  "60",
	"proc/sys/vm/dirty_ratio":                                 "20",
	"proc/sys/vm/dirty_bytes":                                 "0",
	"proc/sys/vm/dirty_background_ratio":                      "10",
	"proc/sys/vm/dirty_background_bytes":                      "0",
	"proc/sys/vm/vfs_cache_pressure":                          "100",
	"proc/sys/vm/drop_caches":                                 "0",
	"proc/sys/kernel/numa_balancing":                          "1",
	"proc/sys/net/core/somaxconn":                             "4096",
	"proc/sys/net/ipv4/tcp_fin_timeout":                       "60",
	"proc/sys/net/ipv4/tcp_rmem":                              "4096 131072 6291456",
	"proc/sys/net/ipv4/tcp_wmem":                              "4096 16384 4194304",
	"sys/kernel/mm/transparent_hugepage/enabled":              "madvise",
	"sys/kernel/mm/transparent_hugepage/defrag":               "madvise",
	"sys/devices/system/cpu/cpufreq/policy0/scaling_governor": "powersave",
	"sys/devices/system/cpu/cpufreq/policy1/scaling_governor": "powersave",
}

const (
	bootIDFile = "proc/sys/kernel/random/boot_id"
	usageFile  = "sys/fs/cgroup/cpu.stat"
)

// Machine is the scratch tree that an agent tunes in place of the kernel: plain
// files in Dir/proc/sys and Dir/sys. The agent's journal is in Dir/state.
//
// On a real node, net.* sysctls and all measurements are the node's real ones.
// On a simulated node nothing is real, and the machine is idle until BurnCPU.
type Machine struct {
	Dir string
}

// NewMachine writes the scratch tree of a four-CPU machine into dir.
func NewMachine(dir, bootID string) (*Machine, error) {
	m := &Machine{Dir: dir}
	return m, errors.Join(m.boot(bootID), writeFiles(dir, map[string]string{
		"proc/stat":                           "cpu  0 0 0 0 0 0 0 0 0 0\n",
		"proc/cpuinfo":                        "processor\t: 0\nmodel name\t: Simulated CPU\n",
		"sys/fs/cgroup/cgroup.controllers":    "cpuset cpu\n",
		"sys/fs/cgroup/cgroup.type":           "domain\n",
		"sys/fs/cgroup/cpuset.cpus.effective": "0-3\n",
		usageFile:                             "usage_usec 0\n",
	}))
}

// BootMachine makes a Machine with the boot ID of a Node.
func (c *Cluster) BootMachine(ctx context.Context, nodeName string) (*Machine, error) {
	node := &corev1.Node{}
	if err := c.Client.Get(ctx, client.ObjectKey{Name: nodeName}, node); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(c.Dir, "machine-")
	if err != nil {
		return nil, err
	}
	return NewMachine(dir, node.Status.NodeInfo.BootID)
}

func (m *Machine) boot(id string) error {
	return errors.Join(writeFiles(m.Dir, scratchSettings), m.Write(bootIDFile, id))
}

// Read returns a file's value, by its usual path such as /proc/sys/vm/swappiness. It is empty if there is none.
func (m *Machine) Read(path string) string {
	value, _ := os.ReadFile(filepath.Join(m.Dir, path))
	return strings.Join(strings.Fields(string(value)), " ")
}

// Write changes or adds a file, by its usual path.
func (m *Machine) Write(path, value string) error {
	return writeFiles(m.Dir, map[string]string{path: value})
}

// Changed returns the paths of the settings that are not as at boot.
func (m *Machine) Changed() []string {
	var changed []string
	for path, value := range scratchSettings {
		// Writing to drop_caches is an action, which has nothing to restore.
		isSetting := exists(filepath.Join(m.Dir, path)) && filepath.Base(path) != "drop_caches"
		if isSetting && m.Read(path) != value {
			changed = append(changed, "/"+path)
		}
	}
	slices.Sort(changed)
	return changed
}

// BurnCPU makes a simulated machine look as if something outside all pods had just used that much CPU time.
func (m *Machine) BurnCPU(d time.Duration) error {
	var used int64
	if _, err := fmt.Sscanf(m.Read(usageFile), "usage_usec %d", &used); err != nil {
		return err
	}
	usage := fmt.Appendf(nil, "usage_usec %d\n", used+d.Microseconds())
	return renameio.WriteFile(filepath.Join(m.Dir, usageFile), usage, 0o644)
}
