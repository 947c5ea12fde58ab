package placement

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Mode is how a marked pod reaches the extender.
type Mode string

// The two ways to install.
const (
	OwnScheduler     Mode = "own"
	ClusterScheduler Mode = "cluster"
)

// ModeOf turns an option into a Mode.
func ModeOf(clusterScheduler bool) Mode {
	if clusterScheduler {
		return ClusterScheduler
	}
	return OwnScheduler
}

// Annotate writes the placement annotation.
func Annotate(meta *metav1.ObjectMeta, placement v1alpha1.Placement) error {
	text, err := json.Marshal(placement)
	metav1.SetMetaDataAnnotation(meta, v1alpha1.AnnotationPlacement, string(text))
	return err
}

// Mark sends a pod to the extender, lets it onto a reserved node, and gives it
// the sysctls that a write on the node would not. Twice is harmless.
func Mark(pod *corev1.PodSpec, tuning v1alpha1.NodeTuning, mode Mode) error {
	if pod.NodeName != "" {
		return errors.New("nodeName would skip the reservation: select metadata.name in the placement's matchFields instead")
	}
	if len(pod.Containers) == 0 {
		return errors.New("the pod has no containers")
	}
	if !ToleratesReservation(pod) {
		pod.Tolerations = append(pod.Tolerations, corev1.Toleration{
			Key: v1alpha1.TaintReserved, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule,
		})
	}
	if mode == ClusterScheduler {
		resources := &pod.Containers[0].Resources
		for _, list := range []*corev1.ResourceList{&resources.Requests, &resources.Limits} {
			if *list == nil {
				*list = corev1.ResourceList{}
			}
			(*list)[v1alpha1.ResourceSlot] = resource.MustParse("1")
		}
	} else {
		pod.SchedulerName = v1alpha1.SchedulerName
	}
	return addSysctls(pod, tuning)
}

// ToleratesReservation reports whether the pod has a toleration for our taint, as Mark gives it.
func ToleratesReservation(pod *corev1.PodSpec) bool {
	return slices.ContainsFunc(pod.Tolerations, func(t corev1.Toleration) bool { return t.Key == v1alpha1.TaintReserved })
}

// MarkPod checks a pod's placement annotation and marks the pod for it.
func (c Catalog) MarkPod(pod *corev1.Pod, mode Mode) error {
	_, _, tuning, err := c.read(pod)
	if err != nil {
		return err
	}
	return Mark(&pod.Spec, tuning.NodeTuning, mode)
}

func addSysctls(pod *corev1.PodSpec, tuning v1alpha1.NodeTuning) error {
	needed, err := settings.ForPod(tuning, pod)
	if err != nil || len(needed) == 0 {
		return err
	}
	if pod.SecurityContext == nil {
		pod.SecurityContext = &corev1.PodSecurityContext{}
	}
	present := &pod.SecurityContext.Sysctls
	for _, sysctl := range needed {
		i := slices.IndexFunc(*present, func(s corev1.Sysctl) bool { return s.Name == sysctl.Name })
		if i < 0 {
			*present = append(*present, sysctl)
		} else if (*present)[i] != sysctl {
			return fmt.Errorf("the pod sets %s to %q and the profile to %q: keep one", sysctl.Name, (*present)[i].Value, sysctl.Value)
		}
	}
	return nil
}

// AsksForExtender reports whether the pod was sent to the extender on purpose, by either mode.
func AsksForExtender(pod *corev1.Pod) bool {
	return IsBenchmark(pod) || pod.Spec.SchedulerName == v1alpha1.SchedulerName ||
		slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool {
			_, limited := c.Resources.Limits[v1alpha1.ResourceSlot]
			return limited
		})
}
