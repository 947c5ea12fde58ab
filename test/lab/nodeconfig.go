package lab

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/quietbench/quietbench/test/programs"
)

const kubeletConfig = `apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://%[1]s/containerd.sock
tlsCertFile: %[2]s
tlsPrivateKeyFile: %[3]s
authentication:
  anonymous: {enabled: false}
  webhook: {enabled: true}
  x509: {clientCAFile: %[4]s}
authorization: {mode: AlwaysAllow}
cgroupDriver: cgroupfs
enforceNodeAllocatable: [none]
failCgroupV1: false
failSwapOn: false
evictionHard: {memory.available: 0%%}
imageGCHighThresholdPercent: 100
makeIPTablesUtilChains: false
resolvConf: ""
volumePluginDir: /var/lib/kubelet/volume-plugins
kubeAPIQPS: 200
kubeAPIBurst: 200
`

const containerdConfig = `version = 2
disabled_plugins = [
  "io.containerd.internal.v1.opt",
  "io.containerd.snapshotter.v1.aufs",
  "io.containerd.snapshotter.v1.btrfs",
  "io.containerd.snapshotter.v1.devmapper",
  "io.containerd.snapshotter.v1.zfs",
]
[grpc]
  address = "%[1]s/containerd.sock"
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "%[2]s"
  restrict_oom_score_adj = true
  disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "%[3]s"
  conf_dir = "%[1]s/cni"
`

const cniConfig = `{
  "cniVersion": "1.0.0",
  "name": "lab",
  "plugins": [
    {"type": "bridge", "bridge": "cni0", "isDefaultGateway": true, "ipam": {"type": "host-local", "subnet": %q}}
  ]
}
`

func (c *Cluster) configureNode(ctx context.Context, n *Node, index int) error {
	serving, err := c.IssueCertificate(n.Name, n.IP)
	if err != nil {
		return err
	}
	bridge, err := programs.Locate(ctx, "cni-bridge")
	if err != nil {
		return err
	}
	return writeFiles(n.dir, map[string]string{
		"node.sh":          nodeScript,
		"kubelet.yaml":     fmt.Sprintf(kubeletConfig, n.dir, serving.CertFile, serving.KeyFile, serving.CAFile),
		"containerd.toml":  fmt.Sprintf(containerdConfig, n.dir, Image, filepath.Dir(bridge.Path)),
		"cni/lab.conflist": fmt.Sprintf(cniConfig, c.network.podCIDR(index)),
	})
}

// writeFiles writes contents, by path, below dir.
func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}
