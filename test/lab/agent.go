package lab

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// AgentOptions shape an agent.
type AgentOptions struct {
	// Kubeconfig is the administrator's by default.
	Kubeconfig string
	// Flags are added to the command line, and override the lab's.
	Flags []string
	// DefaultLimits leaves out the lab's shorter idle window and wider limits on a real node.
	DefaultLimits bool
	// Machine is a newly booted one by default.
	Machine *Machine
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

var realNodeLimits = []string{
	"--idle-window=500ms",
	// A kubelet and containerd alone take a tenth of a one-core node.
	"--max-foreign-cpu=25",
	// These say more about the rest of the machine than about the node.
	"--max-pressure=100", "--max-foreign-iops=0",
}

// StartAgent starts the agent of a real or a simulated node. It does not wait for the agent to report.
func (c *Cluster) StartAgent(ctx context.Context, nodeName string, options AgentOptions) (*Agent, error) {
	quietbench, err := Binary(ctx)
	if err != nil {
		return nil, err
	}
	a := &Agent{Machine: options.Machine, node: nodeName, cluster: c}
	if a.Machine == nil {
		if a.Machine, err = c.BootMachine(ctx, nodeName); err != nil {
			return nil, err
		}
	}
	argv := []string{
		quietbench, "agent", "--node=" + nodeName, "--kubeconfig=" + cmp.Or(options.Kubeconfig, c.Kubeconfig),
		"--procfs=" + a.Dir + "/proc", "--sysfs=" + a.Dir + "/sys", "--state-dir=" + a.Dir + "/state",
	}
	if found, ok := c.realNodes.Load(nodeName); ok {
		if !options.DefaultLimits {
			argv = append(argv, realNodeLimits...)
		}
		argv, err = found.(*Node).agentCommand(a.Dir, argv)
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
	if err := renameio.Symlink("/proc/cpuinfo", filepath.Join(dir, "proc/cpuinfo")); err != nil {
		return nil, err
	}
	// Results must not be recorded with a governor that only the scratch tree has.
	if err := os.RemoveAll(filepath.Join(dir, "sys/devices")); err != nil {
		return nil, err
	}
	bindMount := []string{"unshare", "--mount", "sh", "-c", bindNetSysctls, dir}
	return slices.Concat(n.enterNetwork(), bindMount, argv, []string{
		fmt.Sprintf("--cgroupfs=/proc/%d/root%s", n.init.PID(), cgroupRoot),
		fmt.Sprintf("--pod-logs=/proc/%d/root/var/log/pods", n.init.PID()),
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
	if err := a.cluster.Client.Status().Patch(ctx, node, before); err != nil {
		return err
	}
	return a.Start()
}
