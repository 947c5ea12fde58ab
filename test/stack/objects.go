package stack

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

// Pool is the labels of a pool node.
func Pool() map[string]string { return map[string]string{v1alpha1.LabelPool: "lab"} }

// OrdinaryPod is a pod in the default namespace that sleeps.
func OrdinaryPod(name string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name},
		Spec: corev1.PodSpec{
			RestartPolicy:                 corev1.RestartPolicyNever,
			TerminationGracePeriodSeconds: new(int64(1)),
			Containers: []corev1.Container{
				{Name: "main", Image: lab.Image, ImagePullPolicy: corev1.PullNever, Command: []string{"sleep", "3600"}},
			},
		},
	}
}

// Pod is a benchmark pod, marked for quietbench's own scheduler.
func Pod(name, placement string) *corev1.Pod {
	pod := OrdinaryPod(name)
	pod.Labels = map[string]string{v1alpha1.LabelBenchmark: "by-hand"}
	if placement != "" {
		pod.Annotations = map[string]string{v1alpha1.AnnotationPlacement: placement}
	}
	pod.Spec.SchedulerName = v1alpha1.SchedulerName
	pod.Spec.Tolerations = []corev1.Toleration{{Key: v1alpha1.TaintReserved, Operator: corev1.TolerationOpExists}}
	return pod
}

// Tolerates reports whether the pod may go onto a reserved node.
func Tolerates(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Tolerations, func(toleration corev1.Toleration) bool {
		return toleration.Key == v1alpha1.TaintReserved
	})
}
