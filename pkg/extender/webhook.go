package extender

import (
	"context"
	"encoding/json"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/pool/holds"
	"github.com/quietbench/quietbench/internal/pool/marking"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func (e *extender) webhooks() map[string]admission.HandlerFunc {
	return map[string]admission.HandlerFunc{
		// This sees only pods with the benchmark label, and fails closed.
		"/mark-pod": mutatePod(e.markLabelled),
		// This sees the other pods of namespaces that opted in, and fails open.
		"/mark-owned-pod": mutatePod(e.markOwned),
	}
}

func mutatePod(mutate func(context.Context, *corev1.Pod) error) admission.HandlerFunc {
	return func(ctx context.Context, request admission.Request) admission.Response {
		pod := &corev1.Pod{}
		if err := json.Unmarshal(request.Object.Raw, pod); err != nil {
			return admission.Errored(http.StatusBadRequest, err)
		}
		pod.Namespace = request.Namespace
		// The patch starts from our own encoding, so that it drops no field that this version does not know.
		before, err := json.Marshal(pod)
		if err != nil {
			return admission.Errored(http.StatusInternalServerError, err)
		}
		if err := mutate(ctx, pod); err != nil {
			return admission.Denied(err.Error())
		}
		after, err := json.Marshal(pod)
		if err != nil {
			return admission.Errored(http.StatusInternalServerError, err)
		}
		return admission.PatchResponseFromRaw(before, after)
	}
}

func (e *extender) markLabelled(_ context.Context, pod *corev1.Pod) error {
	if !placement.IsBenchmark(pod) {
		return nil
	}
	err := e.checkReady()
	if err != nil {
		return err
	}
	e.cache.Read(func(pool *placement.Pool) {
		err = marking.MarkPod(pod, pool.Catalog, e.mode)
		if err == nil && holds.NeedsGate(pool, pod, e.clock.Now()) {
			pod.Spec.SchedulingGates = append(pod.Spec.SchedulingGates, holds.QueueGate())
		}
	})
	return err
}

// markOwned marks the pod of a workload that has no pod template. It never
// refuses a pod: one that stays unmarked fails its Trial instead.
func (e *extender) markOwned(ctx context.Context, pod *corev1.Pod) error {
	workload := kube.WorkloadOf(ctx, e.client, pod)
	if workload == nil {
		return nil
	}
	marked := pod.DeepCopy()
	for _, key := range []string{v1alpha1.LabelBenchmark, v1alpha1.LabelTrial} {
		metav1.SetMetaDataLabel(&marked.ObjectMeta, key, workload.Labels[key])
	}
	for _, key := range []string{v1alpha1.AnnotationPlacement, v1alpha1.AnnotationRun} {
		metav1.SetMetaDataAnnotation(&marked.ObjectMeta, key, workload.Annotations[key])
	}
	if err := e.markLabelled(ctx, marked); err == nil {
		*pod = *marked
	}
	return nil
}
