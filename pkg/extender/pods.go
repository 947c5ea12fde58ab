package extender

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// annotate sets one annotation, and reads the pod back into its argument.
func (e *extender) annotate(ctx context.Context, pod *corev1.Pod, key, value string) error {
	before := pod.DeepCopy()
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, key, value)
	return e.client.Patch(ctx, pod, client.MergeFrom(before))
}

// touch gives a pod a new resourceVersion, if it still exists. That makes the
// scheduler try the pod again, and fails any Binding that is on its way.
func (e *extender) touch(ctx context.Context, pod *corev1.Pod) error {
	return client.IgnoreNotFound(e.annotate(ctx, pod, v1alpha1.AnnotationNudged, rand.String(8)))
}

// getLivePods reads a hold's pods from the API server, and returns those that have not ended.
func (e *extender) getLivePods(ctx context.Context, namespace string, held []v1alpha1.HeldPod) ([]*corev1.Pod, error) {
	var live []*corev1.Pod
	for _, wanted := range held {
		pod, err := kube.Find[corev1.Pod](ctx, e.client, client.ObjectKey{Namespace: namespace, Name: wanted.Name})
		if err != nil {
			return nil, err
		}
		if pod != nil && pod.UID == wanted.UID && !kube.HasEnded(pod) {
			live = append(live, pod)
		}
	}
	return live, nil
}
