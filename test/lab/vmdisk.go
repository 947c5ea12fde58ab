package lab

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/quietbench/quietbench/test/programs"
)

//go:embed vmdisk.sh
var vmDiskScript string

const vmKubeletConfig = `apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
tlsCertFile: /etc/kubernetes/tls.crt
tlsPrivateKeyFile: /etc/kubernetes/tls.key
authentication:
  x509: {clientCAFile: /etc/kubernetes/ca.crt}
authorization: {mode: AlwaysAllow}
cgroupDriver: systemd
makeIPTablesUtilChains: false
resolvConf: ""
`

// The emulated CPU is slow, so the kubelet collects its garbage and its statistics less often.
const vmKubeletUnit = `[Unit]
Wants=containerd.service network-online.target
After=containerd.service network-online.target
[Service]
Environment=GOMAXPROCS=1 GOGC=400
ExecStart=/usr/local/bin/kubelet --config=/etc/kubernetes/kubelet.yaml --kubeconfig=/etc/kubernetes/kubeconfig \
  --node-ip=%s --housekeeping-interval=50s
Restart=always
[Install]
WantedBy=multi-user.target
`

const vmContainerdConfig = `version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = %q
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "/usr/lib/cni"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
  options = {SystemdCgroup = true}
`

// The only route leads to the API server.
const vmNetworkConfig = `[Match]
Name=eth0
[Network]
Address=%s/24
LinkLocalAddressing=no
IPv6AcceptRA=no
[Route]
Destination=%s/32
Gateway=%s
`

// configure writes the files that the VM has on top of Debian's.
func (vm *VM) configure(ctx context.Context, index int) error {
	network := vm.cluster.network
	publicKey, err := vm.configureSSH(ctx)
	if err != nil {
		return err
	}
	kubeconfig, err := vm.kubeconfig()
	if err != nil {
		return err
	}
	return writeFiles(filepath.Join(vm.dir, "upper"), map[string]string{
		"etc/hostname":                       vm.Name + "\n",
		"etc/hosts":                          "127.0.0.1 localhost\n",
		"etc/resolv.conf":                    "",
		"etc/systemd/network/eth0.network":   fmt.Sprintf(vmNetworkConfig, vm.IP, network.apiHost, network.gateway()),
		"etc/systemd/system/kubelet.service": fmt.Sprintf(vmKubeletUnit, vm.IP),
		"etc/kubernetes/kubelet.yaml":        vmKubeletConfig,
		"etc/kubernetes/kubeconfig":          string(kubeconfig),
		"etc/containerd/config.toml":         fmt.Sprintf(vmContainerdConfig, Image),
		"etc/cni/net.d/lab.conflist":         fmt.Sprintf(cniConfig, network.podCIDR(index)),
		// Otherwise the first pod would turn it on.
		"etc/sysctl.d/forward.conf": "net.ipv4.ip_forward = 1\n",
		"root/.ssh/authorized_keys": string(publicKey),
	})
}

// kubeconfig returns the kubelet's, with the certificates in it.
func (vm *VM) kubeconfig() ([]byte, error) {
	file, err := vm.cluster.UserKubeconfig("system:node:"+vm.Name, "system:nodes")
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.LoadFromFile(file)
	if err != nil {
		return nil, err
	}
	err = clientcmdapi.FlattenConfig(config)
	if err != nil {
		return nil, err
	}
	return clientcmd.Write(*config)
}

// makeDisk writes root.img, vmlinuz and initrd.img.
func (vm *VM) makeDisk(ctx context.Context, archives []string) error {
	system, err := programs.DebianSystem(ctx, vmPackages...)
	if err != nil {
		return err
	}
	kubelet, err := programs.Locate(ctx, "kubelet")
	if err != nil {
		return err
	}
	mke2fs, err := programs.Find(ctx, "mke2fs")
	if err != nil {
		return err
	}
	serving, err := vm.cluster.IssueCertificate(vm.Name, vm.IP)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "unshare", "--mount", "--net", "--pid", "--fork", "--kill-child",
		"sh", "-c", vmDiskScript, "vmdisk.sh")
	cmd.Args = append(cmd.Args, archives...)
	cmd.Dir = vm.dir
	cmd.Env = append(os.Environ(),
		"SYSTEM="+system, "KUBELET="+kubelet.Path, "MKE2FS="+mke2fs,
		"TLS_CERT="+serving.CertFile, "TLS_KEY="+serving.KeyFile, "TLS_CA="+serving.CAFile)
	output, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("making the disk of %s: %w\n%s", vm.Name, err, output)
	}
	return nil
}
