package lab

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/quietbench/quietbench/test/programs"
)

// vmPackages are installed in a VM.
var vmPackages = []string{
	"systemd", "systemd-sysv", "udev", "dbus", "kmod", "linux-image-amd64", "initramfs-tools", "apparmor",
	"containerd", "runc", "containernetworking-plugins", "iptables", "iproute2", "procps", "openssh-server",
}

// vmPrograms make a VM, run it and reach it.
var vmPrograms = []string{"mke2fs", "qemu-system-x86_64", "ssh", "ssh-keygen"}

// VM is a node with a kernel of its own: Debian with systemd and cgroup v2, emulated by QEMU.
// It has one CPU and one disk, vda. Tests may change any of its settings.
type VM struct {
	Name, IP string

	cluster *Cluster
	dir     string
	qemu    *Process
}

// FetchVM gets all that StartVM needs. Call it before Isolate, after which nothing can be fetched.
func FetchVM(ctx context.Context) error {
	// The VM runs this machine's kubelet and images.
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" || os.Geteuid() != 0 {
		return fmt.Errorf("a VM needs root on Linux for amd64: %w", ErrUnavailable)
	}
	for _, name := range vmPrograms {
		_, err := programs.Find(ctx, name)
		if err != nil {
			return err
		}
	}
	_, err := programs.DebianSystem(ctx, vmPackages...)
	return err
}

// StartVM powers on a VM that has the lab's Image and the images in the archives. It needs Isolate.
// It does not wait for the boot: AwaitReady does.
func (c *Cluster) StartVM(ctx context.Context, name string, archives ...string) (*VM, error) {
	if errNotIsolated != nil {
		return nil, errNotIsolated
	}
	err := c.prepareForNodes(ctx)
	if err != nil {
		return nil, err
	}
	index := int(c.lastNode.Add(1))
	vm := &VM{Name: name, IP: c.network.nodeIP(index), cluster: c, dir: filepath.Join(c.Dir, name)}
	err = vm.configure(ctx, index)
	if err != nil {
		return nil, err
	}
	err = vm.makeDisk(ctx, append([]string{filepath.Join(c.Dir, "image.tar")}, archives...))
	if err != nil {
		return nil, err
	}
	tap, err := c.network.addTap(ctx, index)
	if err != nil {
		return nil, err
	}
	err = vm.startQEMU(ctx, tap)
	if err != nil {
		return nil, err
	}
	clockCtx, stopClock := context.WithCancel(context.Background())
	go vm.keepClock(clockCtx)
	c.onClose(func() error {
		stopClock()
		vm.disconnect()
		return nil
	})
	return vm, nil
}

func (vm *VM) startQEMU(ctx context.Context, tap string) error {
	qemu, err := programs.Find(ctx, "qemu-system-x86_64")
	if err != nil {
		return err
	}
	vm.qemu, err = vm.cluster.StartProcess(vm.Name, qemu,
		// The guest's clock counts instructions, so the load on this machine is not noise in the guest.
		"-accel", "tcg,tb-size=1024", "-icount", "shift=0,sleep=on",
		"-cpu", "Nehalem", "-smp", "1", "-m", "3072",
		"-nodefaults", "-display", "none", "-serial", "stdio",
		"-kernel", filepath.Join(vm.dir, "vmlinuz"), "-initrd", filepath.Join(vm.dir, "initrd.img"),
		"-append", "root=/dev/vda rw console=ttyS0 quiet net.ifnames=0 mitigations=off",
		"-drive", "format=raw,if=virtio,cache=unsafe,file="+filepath.Join(vm.dir, "root.img"),
		"-netdev", "tap,id=lab,script=no,downscript=no,ifname="+tap,
		"-device", "virtio-net-pci,netdev=lab,romfile=",
		"-device", "virtio-rng-pci")
	return err
}

// AwaitReady waits until the kubelet has reported in this boot, and the node is Ready.
func (vm *VM) AwaitReady(ctx context.Context) error {
	var bootID string
	err := vm.await(ctx, func(ctx context.Context) (err error) {
		bootID, err = vm.Run(ctx, "cat /proc/sys/kernel/random/boot_id")
		return err
	})
	if err != nil {
		return err
	}
	return vm.await(ctx, func(ctx context.Context) error {
		node, err := vm.cluster.Clientset.CoreV1().Nodes().Get(ctx, vm.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if node.Status.NodeInfo.BootID != bootID {
			return fmt.Errorf("the kubelet of %s has not reported since the boot", vm.Name)
		}
		return vm.cluster.nodeReady(ctx, vm.Name)
	})
}

// await is AwaitVM, but fails as soon as QEMU exits.
func (vm *VM) await(ctx context.Context, check func(context.Context) error) error {
	return vm.qemu.await(ctx, AwaitVM, check)
}

// AwaitVM is like Await, for what happens in a VM. It asks less often, and gives up after eight minutes.
func AwaitVM(ctx context.Context, check func(context.Context) error) error {
	return poll(ctx, 500*time.Millisecond, 8*time.Minute, check)
}

// PowerCycle kills QEMU and starts it again, with the same disk. It does not wait for the boot.
func (vm *VM) PowerCycle() error {
	vm.qemu.Kill()
	vm.disconnect()
	return vm.qemu.Start()
}

// keepClock sets the guest's time of day, which falls behind while the guest is busy.
// Otherwise the agent's heartbeat would soon look stale.
func (vm *VM) keepClock(ctx context.Context) {
	const interval = 40 * time.Second
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, interval)
		defer cancel()
		_, _ = vm.Run(ctx, fmt.Sprintf("date --set=@%d", time.Now().Unix())) // It fails during a boot.
	}, interval)
}
