package noise

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// Pod is what a pod's spec says about the work that it causes outside itself, or does for other pods.
type Pod struct {
	// Name includes the namespace.
	Name string
	// Held is true for the benchmark's own pods.
	Held bool
	// Daemon is true for a DaemonSet's pod or a static one. Those belong on every node.
	Daemon bool

	// isUsers is true for a pod that is neither a daemon nor one of the cluster's add-ons.
	isUsers bool
	// execProbes and otherProbes are how many the kubelet runs in a second.
	execProbes, otherProbes   float64
	hasVolumes, inAmbientMesh bool
	shipsLogs                 bool
	servesVolumes             bool
	servesAmbientMesh         bool
}

// Pods are a node's pods, by the UID in the name of their cgroup.
type Pods map[types.UID]Pod

// CgroupUID returns the UID in the name of a pod's cgroup. A static pod has another one in the API.
func CgroupUID(pod *corev1.Pod) types.UID {
	return cmp.Or(types.UID(pod.Annotations[corev1.MirrorPodAnnotationKey]), pod.UID)
}

// DescribePod leaves Held false.
func DescribePod(pod *corev1.Pod) Pod {
	owner := metav1.GetControllerOf(pod)
	_, static := pod.Annotations[corev1.MirrorPodAnnotationKey]
	daemon := static || (owner != nil && owner.Kind == "DaemonSet")
	described := Pod{
		Name:              pod.Namespace + "/" + pod.Name,
		Daemon:            daemon,
		isUsers:           !daemon && pod.Namespace != metav1.NamespaceSystem,
		hasVolumes:        slices.ContainsFunc(pod.Spec.Volumes, needsDriver),
		inAmbientMesh:     pod.Annotations["ambient.istio.io/redirection"] == "enabled",
		shipsLogs:         daemon && slices.ContainsFunc(pod.Spec.Volumes, exposesPodLogs),
		servesVolumes:     servesVolumes(pod),
		servesAmbientMesh: daemon && pod.Labels["app"] == "ztunnel",
	}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		described.addProbe(container.LivenessProbe)
		described.addProbe(container.ReadinessProbe)
		described.addProbe(container.StartupProbe)
	}
	return described
}

func (p *Pod) addProbe(probe *corev1.Probe) {
	if probe == nil {
		return
	}
	rate := 1 / float64(max(1, probe.PeriodSeconds))
	if probe.Exec != nil {
		p.execProbes += rate
	} else {
		p.otherProbes += rate
	}
}

func needsDriver(volume corev1.Volume) bool {
	return volume.PersistentVolumeClaim != nil || volume.Ephemeral != nil || volume.CSI != nil ||
		volume.NFS != nil || volume.ISCSI != nil
}

func exposesPodLogs(volume corev1.Volume) bool {
	if volume.HostPath == nil {
		return false
	}
	return slices.Contains([]string{"/var/log", "/var/log/pods", "/var/log/containers"}, path.Clean(volume.HostPath.Path))
}

// servesVolumes knows a CSI driver by the mounts that it passes back to the kubelet. Mountpoint for S3 and
// Longhorn serve volumes from further pods.
func servesVolumes(pod *corev1.Pod) bool {
	if pod.Namespace == "mount-s3" || pod.Namespace == "longhorn-system" {
		return true
	}
	mountsForKubelet := func(mount corev1.VolumeMount) bool {
		passedBack := ptr.Deref(mount.MountPropagation, "") == corev1.MountPropagationBidirectional
		return passedBack && strings.Contains(mount.MountPath, "kubelet")
	}
	return slices.ContainsFunc(pod.Spec.Containers, func(container corev1.Container) bool {
		return slices.ContainsFunc(container.VolumeMounts, mountsForKubelet)
	})
}

// held merges what the held pods cause.
func (pods Pods) held() Pod {
	var all Pod
	for _, pod := range pods {
		if pod.Held {
			all.execProbes += pod.execProbes
			all.otherProbes += pod.otherProbes
			all.hasVolumes = all.hasVolumes || pod.hasVolumes
			all.inAmbientMesh = all.inAmbientMesh || pod.inAmbientMesh
		}
	}
	return all
}

// of returns the zero Pod for a source that is no known pod.
func (pods Pods) of(source Source) Pod {
	if source.Kind != KindPod {
		return Pod{}
	}
	return pods[types.UID(source.Name)]
}

// Serves reports whether a pod is there to give the held pods their volumes or their network.
func (pods Pods) Serves(helper Pod) bool { return helper.serves(pods.held()) }

func (p Pod) serves(held Pod) bool {
	return (p.servesVolumes && held.hasVolumes) || (p.servesAmbientMesh && held.inAmbientMesh)
}
