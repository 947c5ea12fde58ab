// Package marking edits a benchmark pod so that the scheduler sends it to the
// extender, and so that it can run on a reserved and tuned node. The planner
// marks the pod templates that it makes, and the extender's webhook all other pods.
package marking

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/pool/profiles"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Mode is how a marked pod reaches the extender.
type Mode string

const (
	// OwnScheduler names quietbench's scheduler in the pod.
	OwnScheduler Mode = "own"
	// ClusterScheduler requests a resource for which the cluster's scheduler calls the extender.
	ClusterScheduler Mode = "cluster"
)

// ModeOf turns the ClusterScheduler option of a server into a Mode.
func ModeOf(clusterScheduler bool) Mode {
	if clusterScheduler {
		return ClusterScheduler
	}
	return OwnScheduler
}

// Annotate writes the placement annotation.
func Annotate(meta *metav1.ObjectMeta, wanted v1alpha1.Placement) error {
	text, err := json.Marshal(wanted)
	if err != nil {
		return err
	}
	metav1.SetMetaDataAnnotation(meta, v1alpha1.AnnotationPlacement, string(text))
	return nil
}

// MarkPod validates a pod's placement annotation and marks the pod for it.
func MarkPod(pod *corev1.Pod, catalog profiles.Catalog, mode Mode) error {
	wanted, err := placement.ParseAnnotation(pod.Annotations)
	if err != nil {
		return err
	}
	if _, err := placement.Compile(wanted); err != nil {
		return fmt.Errorf("annotation %s: %w", v1alpha1.AnnotationPlacement, err)
	}
	tuning, err := catalog.Resolve(wanted)
	if err != nil {
		return err
	}
	return Mark(&pod.Spec, wanted.NodeSelectorTerms, tuning.NodeTuning, mode)
}

// Mark sends a pod to the extender, ties it to the pool nodes that the placement's terms select, lets it
// onto a reserved node, and gives it the sysctls that a write on the node would not. It is idempotent.
func Mark(pod *corev1.PodSpec, terms []corev1.NodeSelectorTerm, tuning v1alpha1.NodeTuning, mode Mode) error {
	if pod.NodeName != "" {
		return errors.New("nodeName would skip the reservation: select metadata.name in the placement's matchFields instead")
	}
	if len(pod.Containers) == 0 {
		return errors.New("the pod has no containers")
	}
	requirePool(pod, terms)
	if !ToleratesReservation(pod) {
		pod.Tolerations = append(pod.Tolerations, corev1.Toleration{
			Key: v1alpha1.TaintReserved, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule,
		})
	}
	if mode == ClusterScheduler {
		resources := &pod.Containers[0].Resources
		resources.Requests = withSlot(resources.Requests)
		resources.Limits = withSlot(resources.Limits)
	} else {
		pod.SchedulerName = v1alpha1.SchedulerName
	}
	return addSysctls(pod, tuning)
}

func withSlot(resources corev1.ResourceList) corev1.ResourceList {
	if resources == nil {
		resources = corev1.ResourceList{}
	}
	resources[v1alpha1.ResourceSlot] = resource.MustParse("1")
	return resources
}

func addSysctls(pod *corev1.PodSpec, tuning v1alpha1.NodeTuning) error {
	needed, err := settings.ForPod(tuning, pod)
	if err != nil {
		return err
	}
	if len(needed) > 0 && pod.SecurityContext == nil {
		pod.SecurityContext = &corev1.PodSecurityContext{}
	}
	for _, sysctl := range needed {
		present := pod.SecurityContext.Sysctls
		i := slices.IndexFunc(present, func(s corev1.Sysctl) bool { return s.Name == sysctl.Name })
		if i < 0 {
			pod.SecurityContext.Sysctls = append(pod.SecurityContext.Sysctls, sysctl)
		} else if present[i] != sysctl {
			return fmt.Errorf("the pod sets %s to %q and the profile to %q: keep one",
				sysctl.Name, present[i].Value, sysctl.Value)
		}
	}
	return nil
}

// ToleratesReservation reports whether the pod has the toleration that Mark gives it.
func ToleratesReservation(pod *corev1.PodSpec) bool {
	return slices.ContainsFunc(pod.Tolerations, func(t corev1.Toleration) bool { return t.Key == v1alpha1.TaintReserved })
}

// AsksForExtender reports whether the pod is a benchmark pod, or was sent to the extender in either mode.
func AsksForExtender(pod *corev1.Pod) bool {
	return placement.IsBenchmark(pod) ||
		pod.Spec.SchedulerName == v1alpha1.SchedulerName ||
		slices.ContainsFunc(pod.Spec.Containers, requestsSlot)
}

func requestsSlot(container corev1.Container) bool {
	_, found := container.Resources.Limits[v1alpha1.ResourceSlot]
	return found
}
