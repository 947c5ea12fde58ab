package extender

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/quietbench/quietbench/internal/pool/pooltest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// admit returns the sorted paths that a webhook patches, and its message if it denies the pod.
func (f *fixture) admit(path string, pod *corev1.Pod) (patched []string, denial string) {
	f.Helper()
	raw, err := json.Marshal(pod)
	f.must(err)
	response := f.extender.webhooks()[path](f.Context(), admission.Request{
		AdmissionRequest: admissionv1.AdmissionRequest{Namespace: "ns", Object: runtime.RawExtension{Raw: raw}},
	})
	if !response.Allowed {
		return nil, response.Result.Message
	}
	for _, patch := range response.Patches {
		patched = append(patched, patch.Path)
	}
	slices.Sort(patched)
	return patched, ""
}

func TestMarkPod(t *testing.T) {
	const plain = "containers: [{name: main}]"
	for name, c := range map[string]struct {
		options         Options
		placement, spec string
		wantPatched     []string
		wantDenial      string
	}{
		"for quietbench's scheduler": {
			spec: plain, wantPatched: []string{"/spec/affinity", "/spec/schedulerName", "/spec/tolerations"},
		},
		"for the cluster's scheduler": {
			options: Options{ClusterScheduler: true},
			spec:    plain,
			wantPatched: []string{
				"/spec/affinity", "/spec/containers/0/resources/limits", "/spec/containers/0/resources/requests",
				"/spec/tolerations",
			},
		},
		"marked by hand": {
			spec: "{containers: [{name: main}], schedulerName: quietbench, tolerations: [{key: quietbench.dev/reserved}]}",

			wantPatched: []string{"/spec/affinity"},
		},
		"an unknown field":   {placement: "profle: x", spec: plain, wantDenial: `unknown field "profle"`},
		"an unknown profile": {placement: "profile: x", spec: plain, wantDenial: `TuningProfile "x" does not exist`},
		"a node name":        {spec: "{containers: [{name: main}], nodeName: n0}", wantDenial: "skip the reservation"},
	} {
		t.Run(name, func(t *testing.T) {
			patched, denial := newFixture(t, c.options).admit("/mark-pod", pooltest.Pod(t, c.placement, c.spec))
			if !slices.Equal(patched, c.wantPatched) {
				t.Errorf("patched %v, want %v", patched, c.wantPatched)
			}
			if (denial == "") != (c.wantDenial == "") || !strings.Contains(denial, c.wantDenial) {
				t.Errorf("denied with %q, want %q", denial, c.wantDenial)
			}
		})
	}
}

func TestMarkOwnedPodNeverDenies(t *testing.T) {
	for name, c := range map[string]struct {
		trial, placement string
		wantPatched      []string
	}{
		"a Trial's workload": {
			trial: "trial",
			wantPatched: []string{
				"/metadata/annotations", "/metadata/labels", "/spec/affinity", "/spec/schedulerName", "/spec/tolerations",
			},
		},
		"someone else's workload": {},
		"a bad placement":         {trial: "trial", placement: "profile: x"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, Options{})
			owner := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{
				Namespace:   "ns",
				Name:        "owner",
				Labels:      map[string]string{v1alpha1.LabelBenchmark: "b", v1alpha1.LabelTrial: c.trial},
				Annotations: map[string]string{v1alpha1.AnnotationRun: "run", v1alpha1.AnnotationPlacement: c.placement},
			}}
			f.create(owner)
			pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main"}}}}
			pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "batch/v1", Kind: "Job", Name: "owner", UID: owner.UID}}
			if patched, denial := f.admit("/mark-owned-pod", pod); denial != "" || !slices.Equal(patched, c.wantPatched) {
				t.Errorf("patched %v and denied with %q, want %v", patched, denial, c.wantPatched)
			}
		})
	}
}
