package marking

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/quietbench/quietbench/internal/pool/pooltest"
	"github.com/quietbench/quietbench/internal/pool/profiles"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// matching names the nodes that an autoscaler would take to suit the pod.
func matching(t *testing.T, pod *corev1.Pod) string {
	t.Helper()
	var names []string
	for _, node := range []metav1.ObjectMeta{
		{Name: "ordinary", Labels: map[string]string{"disk": "nvme"}},
		{Name: "a-nvme", Labels: map[string]string{v1alpha1.LabelPool: "a", "disk": "nvme"}},
		{Name: "a-hdd", Labels: map[string]string{v1alpha1.LabelPool: "a", "disk": "hdd"}},
		{Name: "b-nvme", Labels: map[string]string{v1alpha1.LabelPool: "b", "disk": "nvme"}},
		{Name: "c-tape", Labels: map[string]string{v1alpha1.LabelPool: "c", "disk": "tape"}},
	} {
		matches, err := nodeaffinity.GetRequiredNodeAffinity(pod).Match(&corev1.Node{ObjectMeta: node})
		if err != nil {
			t.Fatal(err)
		}
		if matches {
			names = append(names, node.Name)
		}
	}
	return strings.Join(names, " ")
}

func TestAMarkedPodRequiresThePool(t *testing.T) {
	label := func(key, value string) string {
		return fmt.Sprintf("{matchExpressions: [{key: %s, operator: In, values: [%s]}]},", key, value)
	}
	const byField = "{matchFields: [{key: status.allocatable.cpu, operator: Gt, values: ['4']}]}"
	for name, c := range map[string]struct{ placement, own, want string }{
		"no terms":            {want: "a-nvme a-hdd b-nvme c-tape"},
		"one pool":            {placement: label(v1alpha1.LabelPool, "a"), want: "a-nvme a-hdd"},
		"a label or a field":  {placement: label("disk", "hdd") + byField, want: "a-nvme a-hdd b-nvme c-tape"},
		"the pod's own terms": {own: label("disk", "nvme") + label("disk", "tape"), want: "a-nvme b-nvme c-tape"},
		"an empty term":       {own: "{}," + label("disk", "hdd"), want: "a-hdd"},
		"terms on both sides": {
			placement: label(v1alpha1.LabelPool, "a") + label(v1alpha1.LabelPool, "c"),
			own:       label("disk", "nvme") + label("disk", "tape"),
			want:      "a-nvme c-tape",
		},
	} {
		spec := "containers: [{name: main}]\n"
		if c.own != "" {
			spec += "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" +
				c.own + "]}}}"
		}
		pod := pooltest.Pod(t, "nodeSelectorTerms: ["+c.placement+"]", spec)
		if err := MarkPod(pod, profiles.Catalog{}, OwnScheduler); err != nil {
			t.Fatal(err)
		}
		if got := matching(t, pod); got != c.want {
			t.Errorf("%s: the pod suits %q, want %q", name, got, c.want)
		}
		// The webhook marks again what the planner has marked.
		again := pod.DeepCopy()
		if err := MarkPod(again, profiles.Catalog{}, OwnScheduler); err != nil || !equality.Semantic.DeepEqual(again, pod) {
			t.Errorf("%s: marking again gives %v (%v)", name, again.Spec.Affinity, err)
		}
	}
}
