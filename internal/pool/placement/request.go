package placement

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/lru"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/internal/pool/selector"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	maxAnnotationBytes = 64 << 10
	maxGroupNodes      = 1024
)

// Rules are a placement, checked and ready to apply.
type Rules struct {
	Selector    selector.Selector
	Utilization v1alpha1.Utilization
	Nodes       int
}

// Compile checks all of a placement that needs no catalog.
func Compile(placement v1alpha1.Placement) (Rules, error) {
	nodes, err := selector.Compile(placement.NodeSelectorTerms)
	if err != nil {
		return Rules{}, err
	}
	utilization, err := withDefaults(placement.Utilization)
	switch {
	case err != nil:
		return Rules{}, fmt.Errorf("utilization: %w", err)
	case placement.Nodes < 0 || placement.Nodes > maxGroupNodes:
		return Rules{}, fmt.Errorf("nodes must be from 1 to %d", maxGroupNodes)
	case len(validation.IsValidLabelValue(placement.Group)) > 0:
		return Rules{}, fmt.Errorf("group %q must be valid as a label's value", placement.Group)
	}
	return Rules{Selector: nodes, Utilization: utilization, Nodes: max(1, int(placement.Nodes))}, nil
}

// Request is what one pod asks for.
type Request struct {
	Rules
	Pod    *corev1.Pod
	Group  GroupKey
	Tuning Tuning
}

// IsBenchmark reports whether the pod is ours to place.
func IsBenchmark(pod *corev1.Pod) bool {
	_, labelled := pod.Labels[v1alpha1.LabelBenchmark]
	return labelled
}

// Of reads the placement annotation. A misspelt field is an error.
func Of(annotations map[string]string) (v1alpha1.Placement, error) {
	var placement v1alpha1.Placement
	text := annotations[v1alpha1.AnnotationPlacement]
	if len(text) > maxAnnotationBytes {
		return placement, fmt.Errorf("annotation %s is longer than %d bytes", v1alpha1.AnnotationPlacement, maxAnnotationBytes)
	}
	data, err := toJSON(text)
	if err == nil {
		var strict []error
		strict, err = strictjson.UnmarshalStrict(data, &placement)
		err = cmp.Or(err, errors.Join(strict...))
	}
	if err != nil {
		return v1alpha1.Placement{}, fmt.Errorf("annotation %s: %w", v1alpha1.AnnotationPlacement, err)
	}
	return placement, nil
}

// toJSON spares the planner's annotations, which are JSON already, the slower YAML parser. Both refuse a key that is set twice.
func toJSON(text string) ([]byte, error) {
	if json.Valid([]byte(text)) {
		return []byte(text), nil
	}
	if known, ok := converted.Get(text); ok {
		return known.([]byte), nil
	}
	data, err := yaml.YAMLToJSONStrict([]byte(text))
	if err == nil && len(data) <= maxAnnotationBytes {
		converted.Add(text, data)
	}
	return data, err
}

// converted has the last YAML annotations: a pod's is read again at each call and each change.
var converted = lru.New(64)

// GroupOf is the group of a pod with this placement.
func GroupOf(pod *corev1.Pod, placement v1alpha1.Placement) GroupKey {
	return GroupKey{pod.Namespace, cmp.Or(placement.Group, string(pod.UID), pod.Name)}
}

// NewRequest reads and checks what a benchmark pod asks for.
func NewRequest(pod *corev1.Pod, catalog Catalog) (*Request, error) {
	if !IsBenchmark(pod) {
		return nil, fmt.Errorf("the pod is not a benchmark pod: it lacks the label %s", v1alpha1.LabelBenchmark)
	}
	group, rules, tuning, err := catalog.read(pod)
	if err != nil {
		return nil, err
	}
	needed, err := settings.ForPod(tuning.NodeTuning, &pod.Spec)
	if err != nil {
		return nil, err
	}
	for _, sysctl := range needed {
		if pod.Spec.SecurityContext == nil || !slices.Contains(pod.Spec.SecurityContext.Sysctls, sysctl) {
			return nil, fmt.Errorf("%s would not reach the pod: set it to %q in the pod's securityContext.sysctls", sysctl.Name, sysctl.Value)
		}
	}
	return &Request{Rules: rules, Pod: pod, Group: group, Tuning: tuning}, nil
}

func (c Catalog) read(pod *corev1.Pod) (GroupKey, Rules, Tuning, error) {
	placement, err := Of(pod.Annotations)
	if err != nil {
		return GroupKey{}, Rules{}, Tuning{}, err
	}
	rules, err := Compile(placement)
	if err != nil {
		return GroupKey{}, Rules{}, Tuning{}, fmt.Errorf("annotation %s: %w", v1alpha1.AnnotationPlacement, err)
	}
	tuning, err := c.Resolve(placement)
	return GroupOf(pod, placement), rules, tuning, err
}

// indexLabels tell apart the pods that one template makes.
var indexLabels = []string{
	"jobset.sigs.k8s.io/job-index",
	"batch.kubernetes.io/job-completion-index",
	"training.kubeflow.org/replica-index",
}

// Role is the same for the pods that play one part in successive trials.
func (r *Request) Role() string {
	parts := []string{r.Pod.Labels[v1alpha1.LabelRole]}
	for _, label := range indexLabels {
		if index, ok := r.Pod.Labels[label]; ok {
			parts = append(parts, index)
		}
	}
	return strings.Join(parts, "/")
}
