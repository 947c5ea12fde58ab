package lab

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"sync/atomic"

	"github.com/quietbench/quietbench/test/programs"
)

// network is a lab's addresses. Outside Isolate there is only loopback. Inside,
// lab L has a bridge, on which node N is 198.18.L.N+1 and has the pods 10.L.N.0/24.
type network struct {
	index            uint8
	bridge           string
	apiHost, apiPort string
}

var lastNetwork atomic.Uint32

func (n network) gateway() string         { return n.nodeIP(0) }
func (n network) nodeIP(node int) string  { return fmt.Sprintf("198.18.%d.%d", n.index, node+1) }
func (n network) podCIDR(node int) string { return fmt.Sprintf("10.%d.%d.0/24", n.index, node) }
func (n network) serviceCIDR() string     { return fmt.Sprintf("198.19.%d.0/24", n.index) }

func (c *Cluster) newNetwork(ctx context.Context) (network, error) {
	if errNotIsolated != nil {
		return loopbackNetwork()
	}
	n := network{index: uint8(lastNetwork.Add(1))}
	n.bridge = fmt.Sprint("lab", n.index)
	// The API server takes the address of the kubernetes Service, so pods reach it without kube-proxy.
	n.apiHost = fmt.Sprintf("198.19.%d.1", n.index)
	n.apiPort = "443"
	c.onClose(func() error { return ip(context.Background(), "link delete "+n.bridge) })
	return n, ip(ctx,
		// Without an address of its own, a bridge changes it as nodes come and go.
		fmt.Sprintf("link add %s address 02:00:00:00:00:%02x type bridge", n.bridge, n.index),
		fmt.Sprintf("address add %s/24 dev %s", n.gateway(), n.bridge),
		fmt.Sprintf("address add %s/32 dev %s", n.apiHost, n.bridge),
		fmt.Sprintf("link set %s up", n.bridge))
}

func loopbackNetwork() (network, error) {
	address, err := FreeAddress()
	if err != nil {
		return network{}, err
	}
	host, port, err := net.SplitHostPort(address)
	return network{apiHost: host, apiPort: port}, err
}

// connect gives the network namespace of a process an eth0 on the bridge.
func (n network) connect(ctx context.Context, node, pid int) error {
	port := fmt.Sprintf("%s-%d", n.bridge, node)
	return ip(ctx,
		fmt.Sprintf("link add %s type veth peer name eth0 netns %d", port, pid),
		fmt.Sprintf("link set %s master %s up", port, n.bridge),
		fmt.Sprintf("route add %s via %s", n.podCIDR(node), n.nodeIP(node)))
}

// addTap puts a tap device for a VM on the bridge, and returns its name.
func (n network) addTap(ctx context.Context, node int) (string, error) {
	tap := fmt.Sprintf("%s-%d", n.bridge, node)
	return tap, ip(ctx,
		fmt.Sprintf("tuntap add %s mode tap", tap),
		fmt.Sprintf("link set %s master %s up", tap, n.bridge))
}

// HostIP is the address at which pods on real nodes reach this process.
func (c *Cluster) HostIP() string {
	if c.network.bridge == "" {
		return c.network.apiHost
	}
	return c.network.gateway()
}

func ip(ctx context.Context, commands ...string) error {
	path, err := programs.Find(ctx, "ip")
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, path, "-batch", "-")
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	return run(cmd)
}
