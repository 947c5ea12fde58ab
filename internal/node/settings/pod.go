package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/node/util/sysctl"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// safeSysctls may be set in any pod since Kubernetes 1.32.
var safeSysctls = []string{
	"kernel.shm_rmid_forced",
	"net.ipv4.ip_local_port_range", "net.ipv4.ip_local_reserved_ports", "net.ipv4.ip_unprivileged_port_start",
	"net.ipv4.ping_group_range", "net.ipv4.tcp_syncookies", "net.ipv4.tcp_fin_timeout",
	"net.ipv4.tcp_keepalive_time", "net.ipv4.tcp_keepalive_intvl", "net.ipv4.tcp_keepalive_probes",
	"net.ipv4.tcp_rmem", "net.ipv4.tcp_wmem",
}

// ForPod returns the sysctls that a pod must set for itself, because it has
// namespaces of its own that a write on the node does not reach. It fails if
// Kubernetes would not let the pod set one.
func ForPod(tuning v1alpha1.NodeTuning, pod *corev1.PodSpec) ([]corev1.Sysctl, error) {
	var sysctls []corev1.Sysctl
	for _, name := range slices.Sorted(maps.Keys(tuning.Settings)) {
		var hostField string
		switch namespace := namespaceOf(name); {
		case namespace == sysctl.NetNamespace && !pod.HostNetwork:
			hostField = "hostNetwork"
		case namespace == sysctl.IPCNamespace && !pod.HostIPC:
			hostField = "hostIPC"
		default:
			continue
		}
		key := strings.TrimPrefix(name, SysctlPrefix)
		value := string(tuning.Settings[name])
		if !tuning.UnsafePodSysctls && !slices.Contains(safeSysctls, key) {
			return nil, fmt.Errorf("%s would not reach the pod, and Kubernetes does not let pods set it: "+
				"set %s, or allow it in the kubelet and set unsafePodSysctls", key, hostField)
		}
		if strings.HasPrefix(value, ">") || strings.HasPrefix(value, "<") {
			return nil, fmt.Errorf("%s must be set in the pod, which takes no relative value such as %q: "+
				"set %s, or give a plain value", key, value, hostField)
		}
		sysctls = append(sysctls, corev1.Sysctl{Name: key, Value: value})
	}
	return sysctls, nil
}
