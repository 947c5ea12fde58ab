package lab

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/test/programs"
)

//go:embed node.sh
var nodeScript string

// guardedSysctls are hidden from the kubelet, which would set them for the whole machine.
var guardedSysctls = []string{
	"vm/overcommit_memory", "vm/panic_on_oom", "kernel/panic", "kernel/panic_on_oops",
	"kernel/keys/root_maxkeys", "kernel/keys/root_maxbytes",
}

// NodeOptions shape a real node.
type NodeOptions struct {
	// Name is node-1, node-2 and so on by default.
	Name   string
	Labels map[string]string
	// CPUs, such as "0" or "2-3", holds the node and its pods to those CPUs, which
	// are then its capacity. By default it shares all.
	CPUs string
	// KubeletFlags are added to the kubelet's command line.
	KubeletFlags []string
}

// Node is a kubelet and a containerd, with namespaces and a cgroup of their own.
type Node struct {
	Name, IP string

	dir  string
	init *Process
}

// AddRealNodes starts nodes that have the lab's Image, and waits until they are Ready. It needs Isolate.
func (c *Cluster) AddRealNodes(ctx context.Context, options ...NodeOptions) ([]*Node, error) {
	if errNotIsolated != nil {
		return nil, errNotIsolated
	}
	if err := c.prepareForNodes(ctx); err != nil {
		return nil, err
	}
	nodes := make([]*Node, len(options))
	first := int(c.lastNode.Add(int32(len(options)))) - len(options) + 1
	group, groupCtx := errgroup.WithContext(ctx)
	for i, o := range options {
		group.Go(func() (err error) {
			nodes[i], err = c.startNode(groupCtx, first+i, o)
			return err
		})
	}
	return nodes, group.Wait()
}

// prepareForNodes writes the image, and gathers the nodes' programs in one directory.
func (c *Cluster) prepareForNodes(ctx context.Context) error {
	bin := filepath.Join(c.Dir, "bin")
	if exists(bin) {
		return nil
	}
	if err := os.Mkdir(bin, 0o755); err != nil {
		return err
	}
	for _, name := range []string{"kubelet", "containerd", "containerd-shim-runc-v2", "ctr", "runc", "ip"} {
		path, err := programs.Find(ctx, name)
		if err != nil {
			return err
		}
		if err := os.Symlink(path, filepath.Join(bin, name)); err != nil {
			return err
		}
	}
	return writeImage(ctx, filepath.Join(c.Dir, "image.tar"))
}

// enterNode joins the cgroups, and only then makes the namespaces, so that the cgroups become their roots.
const enterNode = `cd "$NODE_DIR" || exit
for dir in $NODE_CGROUPS; do echo $$ >"$dir/cgroup.procs" || exit; done
exec unshare --net --mount --pid --ipc --uts --cgroup --fork --kill-child --mount-proc sh node.sh "$@"`

func (c *Cluster) startNode(ctx context.Context, index int, options NodeOptions) (*Node, error) {
	n := &Node{Name: cmp.Or(options.Name, fmt.Sprint("node-", index)), IP: c.network.nodeIP(index)}
	n.dir = filepath.Join(c.Dir, fmt.Sprint("n", index)) // Short, because a socket's path must be.
	if err := c.configureNode(ctx, n, index); err != nil {
		return nil, err
	}
	kubeconfig, err := c.UserKubeconfig("system:node:"+n.Name, "system:nodes")
	if err != nil {
		return nil, err
	}
	cgroups, err := makeCgroups(c.Dir, n.Name, options.CPUs)
	if err != nil {
		return nil, err
	}
	env := []string{
		"PATH=" + filepath.Join(c.Dir, "bin") + ":" + os.Getenv("PATH"),
		"NODE_NAME=" + n.Name,
		"NODE_IP=" + n.IP,
		"NODE_DIR=" + n.dir,
		"NODE_CPUS=" + options.CPUs,
		"NODE_CGROUPS=" + strings.Join(cgroups, " "),
		"GATEWAY=" + c.network.gateway(),
		"GUARDED_SYSCTLS=" + strings.Join(guardedSysctls, " "),
	}
	argv := []string{
		"sh", "-c", enterNode, "sh",
		"--config=" + filepath.Join(n.dir, "kubelet.yaml"), "--kubeconfig=" + kubeconfig,
		"--node-ip=" + n.IP, "--node-labels=" + labels.Set(options.Labels).String(),
	}
	n.init, err = c.startProcess(n.Name, env, append(argv, options.KubeletFlags...))
	if err != nil {
		return nil, err
	}

	err = n.init.Await(ctx, func(context.Context) error {
		_, err := os.Stat(filepath.Join(n.dir, "mounted"))
		return err
	})
	if err != nil {
		return nil, err
	}
	if cgroupV2() {
		if err := delegateCgroup(cgroups[0]); err != nil {
			return nil, err
		}
	}
	if err := c.network.connect(ctx, index, n.init.PID()); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(n.dir, "connected"), nil, 0o644); err != nil {
		return nil, err
	}
	c.realNodes.Store(n.Name, n)
	return n, n.init.Await(ctx, func(ctx context.Context) error { return c.nodeReady(ctx, n.Name) })
}

func (c *Cluster) nodeReady(ctx context.Context, name string) error {
	node := &corev1.Node{}
	if err := c.Client.Get(ctx, client.ObjectKey{Name: name}, node); err != nil {
		return err
	}
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady && condition.Status != corev1.ConditionTrue {
			return errors.New(condition.Message)
		}
	}
	return nil
}

// Command prepares a command that runs in the node's network namespace.
func (n *Node) Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	argv := slices.Concat(n.enterNetwork(), []string{name}, args)
	return exec.CommandContext(ctx, argv[0], argv[1:]...)
}

func (n *Node) enterNetwork() []string {
	return []string{"nsenter", fmt.Sprintf("--net=/proc/%d/ns/net", n.init.PID())}
}

// Sysctl reads one of the node's network sysctls, such as net.ipv4.tcp_rmem, with single spaces between numbers.
func (n *Node) Sysctl(ctx context.Context, name string) (string, error) {
	file, err := netSysctlFile(name)
	if err != nil {
		return "", err
	}
	value, err := n.Command(ctx, "cat", file).Output()
	if err != nil {
		return "", fmt.Errorf("reading %s on %s: %w", name, n.Name, err)
	}
	return strings.Join(strings.Fields(string(value)), " "), nil
}

// SetSysctl writes one of the node's network sysctls.
func (n *Node) SetSysctl(ctx context.Context, name, value string) error {
	file, err := netSysctlFile(name)
	if err != nil {
		return err
	}
	cmd := n.Command(ctx, "tee", file)
	cmd.Stdin = strings.NewReader(value)
	return run(cmd)
}

func netSysctlFile(name string) (string, error) {
	if !strings.HasPrefix(name, "net.") || strings.Contains(name, "/") {
		return "", fmt.Errorf("%s is not the node's own: only net.* sysctls are", name)
	}
	return "/proc/sys/" + strings.ReplaceAll(name, ".", "/"), nil
}

// Kill ends the node and its pods at once, as a power cut would. The Node object stays.
func (n *Node) Kill() { n.init.Kill() }
