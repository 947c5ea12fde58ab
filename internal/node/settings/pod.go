package settings

import (
	"errors"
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
// namespaces of its own that a write on the node does not reach. Its error
// names each that Kubernetes would not let the pod set.
func ForPod(tuning v1alpha1.NodeTuning, pod *corev1.PodSpec) ([]corev1.Sysctl, error) {
	var sysctls []corev1.Sysctl
	var errs []error
	for _, name := range InPod(tuning, pod) {
		key := strings.TrimPrefix(name, SysctlPrefix)
		value := string(tuning.Settings[name])
		switch {
		case !tuning.UnsafePodSysctls && !slices.Contains(safeSysctls, key):
			errs = append(errs, fmt.Errorf("%s would not reach the pod, and Kubernetes does not let pods set it: "+
				"set %s, or allow it in the kubelet and set unsafePodSysctls", key, hostField(name)))
		case strings.HasPrefix(value, ">") || strings.HasPrefix(value, "<"):
			errs = append(errs, fmt.Errorf("%s must be set in the pod, which takes no relative value such as %q: "+
				"set %s, or give a plain value", key, value, hostField(name)))
		default:
			sysctls = append(sysctls, corev1.Sysctl{Name: key, Value: value})
		}
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return sysctls, nil
}

// NeedsRecentKubelet reports whether a kubelet before Kubernetes 1.32 would refuse the pod for its sysctls.
func NeedsRecentKubelet(tuning v1alpha1.NodeTuning, pod *corev1.PodSpec) bool {
	inPod := InPod(tuning, pod)
	setsBuffers := slices.Contains(inPod, "sysctl.net.ipv4.tcp_rmem") || slices.Contains(inPod, "sysctl.net.ipv4.tcp_wmem")
	return setsBuffers && !tuning.UnsafePodSysctls
}

// InPod names the settings that belong to a namespace which the pod does not share with its node.
func InPod(tuning v1alpha1.NodeTuning, pod *corev1.PodSpec) []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(tuning.Settings)) {
		namespace := namespaceOf(name)
		ownNetwork := namespace == sysctl.NetNamespace && !pod.HostNetwork
		ownIPC := namespace == sysctl.IPCNamespace && !pod.HostIPC
		if ownNetwork || ownIPC {
			names = append(names, name)
		}
	}
	return names
}

// hostField returns the field that makes a pod share the setting's namespace with its node.
func hostField(name string) string {
	if namespaceOf(name) == sysctl.IPCNamespace {
		return "hostIPC"
	}
	return "hostNetwork"
}

// OnNode returns the part of a run's tuning that is the node's, and not its pods'.
func OnNode(run v1alpha1.Run) v1alpha1.NodeTuning {
	tuning := *run.NodeTuning.DeepCopy()
	for _, name := range run.PodSettings {
		delete(tuning.Settings, name)
	}
	tuning.Optional = slices.DeleteFunc(tuning.Optional, func(name string) bool {
		return slices.Contains(run.PodSettings, name)
	})
	return tuning
}
