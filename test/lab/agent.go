package lab

import (
	"cmp"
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
	"k8s.io/apimachinery/pkg/util/uuid"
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
		if exists(filepath.Join(m.Dir, path)) && m.Read(path) != value && filepath.Base(path) != "drop_caches" {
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
	return renameio.WriteFile(filepath.Join(m.Dir, usageFile), fmt.Appendf(nil, "usage_usec %d\n", used+d.Microseconds()), 0o644)
}

// AgentOptions shape an agent.
type AgentOptions struct {
	// Kubeconfig is the administrator's by default.
	Kubeconfig string
	// Flags are added to the command line, and override the lab's.
	Flags []string
}

// Agent is a quietbench agent, and the machine that it tunes.
type Agent struct {
	*Process
	*Machine
	// MetricsURL is where it serves Prometheus metrics, on a simulated node.
	MetricsURL string

	node    string
	cluster *Cluster
}

// bindNetSysctls makes the scratch tree's net directory the real one, for this process alone.
const bindNetSysctls = `mount --bind /proc/sys/net "$0/proc/sys/net" && exec "$@"`

// StartAgent starts the agent of a real or a simulated node. It does not wait for the agent to report.
func (c *Cluster) StartAgent(ctx context.Context, nodeName string, options AgentOptions) (*Agent, error) {
	quietbench, err := Binary(ctx)
	if err != nil {
		return nil, err
	}
	node := &corev1.Node{}
	if err := c.Client.Get(ctx, client.ObjectKey{Name: nodeName}, node); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(c.Dir, "machine-")
	if err != nil {
		return nil, err
	}
	a := &Agent{node: nodeName, cluster: c}
	if a.Machine, err = NewMachine(dir, node.Status.NodeInfo.BootID); err != nil {
		return nil, err
	}
	argv := []string{
		quietbench, "agent", "--node=" + nodeName, "--kubeconfig=" + cmp.Or(options.Kubeconfig, c.Kubeconfig),
		"--procfs=" + dir + "/proc", "--sysfs=" + dir + "/sys", "--state-dir=" + dir + "/state",
	}
	if found, ok := c.realNodes.Load(nodeName); ok {
		argv, err = found.(*Node).agentCommand(dir, argv)
	} else {
		var address string
		address, err = FreeAddress()
		a.MetricsURL = "http://" + address + "/metrics"
		argv = append(argv, "--idle-window=20ms", "--metrics-listen="+address)
	}
	if err != nil {
		return nil, err
	}
	a.Process, err = c.startProcess("agent-"+nodeName, nil, append(argv, options.Flags...))
	return a, err
}

func (n *Node) agentCommand(dir string, argv []string) ([]string, error) {
	for _, name := range []string{"stat", "cpuinfo"} {
		if err := renameio.Symlink("/proc/"+name, filepath.Join(dir, "proc", name)); err != nil {
			return nil, err
		}
	}
	// Results must not be recorded with a governor that only the scratch tree has.
	if err := os.RemoveAll(filepath.Join(dir, "sys/devices")); err != nil {
		return nil, err
	}
	return slices.Concat(n.enterNetwork(), []string{"unshare", "--mount", "sh", "-c", bindNetSysctls, dir}, argv, []string{
		fmt.Sprintf("--cgroupfs=/proc/%d/root%s", n.init.PID(), cgroupRoot),
		"--idle-window=500ms",
		// A kubelet and containerd alone take a tenth of a one-core node.
		"--max-foreign-cpu=25",
		// These say more about the rest of the machine than about the node.
		"--max-steal=100", "--max-pressure=100",
	}), nil
}

// Reboot kills the agent of a simulated node, resets the settings, gives the
// machine and the Node a new boot ID, and starts the agent. Pods are left alone.
func (a *Agent) Reboot(ctx context.Context) error {
	a.Kill()
	id := string(uuid.NewUUID())
	if err := a.boot(id); err != nil {
		return err
	}
	node := &corev1.Node{}
	node.Name = a.node
	before := client.MergeFrom(node.DeepCopy())
	node.Status.NodeInfo.BootID = id
	return errors.Join(a.cluster.Client.Status().Patch(ctx, node, before), a.Start())
}
