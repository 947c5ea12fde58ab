package programs

import (
	"cmp"
	"os"
	"runtime"
)

// OldestKubernetes is the version of the scheduler in the plain manifest.
const OldestKubernetes = "1.30.3"

// KubernetesVersion is the version of the Kubernetes programs that are fetched.
var KubernetesVersion = cmp.Or(os.Getenv("QUIETBENCH_KUBERNETES"), "1.34.3")

// catalog lists each program's sources, in the order in which they are tried.
var catalog = map[string][]source{
	"etcd":                    {conda("etcd", "etcd"), etcdRelease("https://github.com/etcd-io/etcd/releases/download")},
	"kube-apiserver":          kubernetes(KubernetesVersion, "kube-apiserver"),
	"kube-controller-manager": kubernetes(KubernetesVersion, "kube-controller-manager"),
	"kube-scheduler":          kubernetes(KubernetesVersion, "kube-scheduler"),
	"kubectl":                 kubernetes(KubernetesVersion, "kubectl"),
	"kubelet":                 kubernetes(KubernetesVersion, "kubelet"),
	"oldest-kube-scheduler":   kubernetes(OldestKubernetes, "kube-scheduler"),

	"buildah":       {conda("buildah", "buildah")},
	"golangci-lint": {conda("golangci-lint", "golangci-lint")},
	"helm":          {conda("kubernetes-helm", "helm")},
	"postgres-17":   {conda("postgresql=17", "postgres")},
	"weed":          {conda("seaweedfs", "weed")},

	"busybox":                 {debian("busybox-static", "bin/busybox")},
	"chromium":                {debian("chromium", "usr/lib/chromium/chromium")},
	"cni-bridge":              {debian("containernetworking-plugins", "usr/lib/cni/bridge")},
	"containerd":              {debian("containerd", "usr/bin/containerd")},
	"containerd-shim-runc-v2": {debian("containerd", "usr/bin/containerd-shim-runc-v2")},
	"ctr":                     {debian("containerd", "usr/bin/ctr")},
	"fio":                     {debian("fio", "usr/bin/fio")},
	"hyperfine":               {debian("hyperfine", "usr/bin/hyperfine")},
	"ip":                      {debian("iproute2", "bin/ip")},
	"iperf3":                  {debian("iperf3", "usr/bin/iperf3")},
	"mke2fs":                  {debian("e2fsprogs", "sbin/mke2fs")},
	"qemu-system-x86_64":      {debian("qemu-system-x86", "usr/bin/qemu-system-x86_64")},
	"ssh":                     {debian("openssh-client", "usr/bin/ssh")},
	"ssh-keygen":              {debian("openssh-client", "usr/bin/ssh-keygen")},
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

func kubernetes(version, name string) []source {
	condaPackage := "kubernetes-server" // It brings the kubelet too.
	if name == "kubectl" {
		condaPackage = "kubernetes-client"
	}
	return []source{
		conda(condaPackage+"="+version, name),
		kubernetesRelease("https://dl.k8s.io/release", version, runtime.GOOS, name),
	}
}
