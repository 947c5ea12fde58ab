package usage

import (
	"os"
	"path/filepath"
	"sort"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"

	"github.com/quietbench/quietbench/internal/node/cgroup"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// namespace reads a pod's network counters through one of the pod's processes.
type namespace struct {
	procDir string
	// pid is 0 until a process is found. containerID is that of its container or sandbox.
	pid         int
	containerID string
	// searchedAmong is how many children the pod had had at the last search.
	searchedAmong int
	// received is the count at the last reading.
	received uint64
}

// find looks for the pod's first process, which is the sandbox's and outlives the containers.
// groups are the children that the pod has had. It searches only once for each number of them.
func (n *namespace) find(groups []string) {
	// Until a second child appears, the first one's process may not have joined the namespace.
	if n.pid != 0 || len(groups) < 2 || len(groups) == n.searchedAmong {
		return
	}
	n.searchedAmong = len(groups)
	proc, err := procfs.NewFS(n.procDir)
	if err != nil {
		return
	}
	// cgroup.procs would not do: it hides the processes outside the agent's PID namespace.
	processes, _ := proc.AllProcs() // Without them, the network's counters are absent.
	sort.Sort(processes)
	var ids []string
	for _, group := range groups {
		if id := cgroup.ContainerID(group); id != "" {
			ids = append(ids, id)
		}
	}
	for _, process := range processes {
		memberships := n.cgroupsOf(process.PID)
		for _, id := range ids {
			if strings.Contains(memberships, id) {
				n.pid = process.PID
				n.containerID = id
				return
			}
		}
	}
}

// cgroupsOf is empty for a process that has ended.
func (n *namespace) cgroupsOf(pid int) string {
	content, _ := os.ReadFile(filepath.Join(n.procDir, strconv.Itoa(pid), "cgroup"))
	return string(content)
}

// read adds up the interfaces other than loopback. It returns nothing once the pod is being dismantled.
func (n *namespace) read() counters {
	if n.pid == 0 {
		return nil
	}
	proc, err := procfs.NewFS(filepath.Join(n.procDir, strconv.Itoa(n.pid)))
	if err != nil {
		return nil
	}
	interfaces, err := proc.NetDev()
	delete(interfaces, "lo")
	total := interfaces.Total()
	lostInterface := len(interfaces) == 0 || total.RxBytes < n.received
	isSameProcess := strings.Contains(n.cgroupsOf(n.pid), n.containerID)
	if err != nil || lostInterface || !isSameProcess {
		return nil
	}
	n.received = total.RxBytes
	return counters{
		v1alpha1.UsageNetworkReceived: float64(total.RxBytes),
		v1alpha1.UsageNetworkSent:     float64(total.TxBytes),
	}
}
