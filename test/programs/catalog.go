package programs

import "runtime"

// KubernetesVersion is the version of the Kubernetes programs that are fetched.
const KubernetesVersion = "1.34.3"

// catalog lists each program's sources, in the order in which they are tried.
var catalog = map[string][]source{
	"etcd":                    {conda("etcd", "etcd"), etcdRelease("https://github.com/etcd-io/etcd/releases/download")},
	"kube-apiserver":          kubernetes("kube-apiserver"),
	"kube-controller-manager": kubernetes("kube-controller-manager"),
	"kube-scheduler":          kubernetes("kube-scheduler"),
	"kubectl":                 kubernetes("kubectl"),
	"kubelet":                 kubernetes("kubelet"),

	"buildah":       {conda("buildah", "buildah")},
	"golangci-lint": {conda("golangci-lint", "golangci-lint")},
	"helm":          {conda("kubernetes-helm", "helm")},
	"weed":          {conda("seaweedfs", "weed")},

	"busybox":                 {debian("busybox-static", "bin/busybox")},
	"chromium":                {debian("chromium", "usr/lib/chromium/chromium")},
	"cni-bridge":              {debian("containernetworking-plugins", "usr/lib/cni/bridge")},
	"containerd":              {debian("containerd", "usr/bin/containerd")},
	"containerd-shim-runc-v2": {debian("containerd", "usr/bin/containerd-shim-runc-v2")},
	"ctr":                     {debian("containerd", "usr/bin/ctr")},
	"fio":                     {debian("fio", "usr/bin/fio")},
	"ip":                      {debian("iproute2", "bin/ip")},
	"iperf3":                  {debian("iperf3", "usr/bin/iperf3")},
	"netavark":                {debian("netavark", "usr/lib/podman/netavark")},
	"prometheus":              {debian("prometheus", "usr/bin/prometheus")},
	"promtool":                {debian("prometheus", "usr/bin/promtool")},
	"redis-benchmark":         {debian("redis-tools", "usr/bin/redis-benchmark")},
	"redis-cli":               {debian("redis-tools", "usr/bin/redis-cli")},
	"redis-server":            {debian("redis-server", "usr/bin/redis-server")},
	"runc":                    {debian("runc", "usr/sbin/runc")},
	"stress-ng":               {debian("stress-ng", "usr/bin/stress-ng")},
	"sysbench":                {debian("sysbench", "usr/bin/sysbench")},

	"jobset":         {jobSet.source()},
	"metrics-server": {metricsServer.source()},
}

// installedAt lists where programs are installed that are not on PATH.
var installedAt = map[string][]string{
	"cni-bridge": {"/opt/cni/bin/bridge", "/usr/lib/cni/bridge", "/usr/libexec/cni/bridge"},
	"netavark":   {"/usr/lib/podman/netavark", "/usr/libexec/podman/netavark"},
}

func kubernetes(name string) []source {
	return []source{
		conda("kubernetes="+KubernetesVersion, name),
		kubernetesRelease("https://dl.k8s.io/release", runtime.GOOS, name),
	}
}
