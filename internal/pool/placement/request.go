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
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/internal/pool/profiles"
	"github.com/quietbench/quietbench/internal/pool/selector"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	maxAnnotationBytes = 64 << 10
	maxGroupNodes      = 1024
)

// ErrNotBenchmark is the error for a pod that is not quietbench's to place.
var ErrNotBenchmark = errors.New("the pod is not a benchmark pod: it lacks the label " + v1alpha1.LabelBenchmark)

// IsBenchmark reports whether the pod is quietbench's to place.
func IsBenchmark(pod *corev1.Pod) bool {
	_, labelled := pod.Labels[v1alpha1.LabelBenchmark]
	return labelled
}

// Rules are a placement, validated and with its defaults.
type Rules struct {
	Selector    selector.Selector
	Utilization v1alpha1.Utilization
	// Avoid names the nodes to use only if no other is free.
	Avoid []string
	// Nodes is how many nodes the group needs.
	Nodes int
	// AnyZone lets those nodes be in different zones.
	AnyZone bool
	// TunesMachine keeps other groups off the nodes that share a kernel with the group's.
	TunesMachine bool
}

// Compile validates all of a placement that needs no catalog.
func Compile(wanted v1alpha1.Placement) (Rules, error) {
	nodes, err := selector.Compile(wanted.NodeSelectorTerms)
	if err != nil {
		return Rules{}, err
	}
	utilization := withDefaults(wanted.Utilization)
	if err := validateUtilization(utilization); err != nil {
		return Rules{}, fmt.Errorf("utilization: %w", err)
	}
	if wanted.Nodes < 0 || wanted.Nodes > maxGroupNodes {
		return Rules{}, fmt.Errorf("nodes must be from 1 to %d", maxGroupNodes)
	}
	if len(validation.IsValidLabelValue(wanted.Group)) > 0 {
		return Rules{}, fmt.Errorf("group %q must be valid as a label's value", wanted.Group)
	}
	return Rules{
		Selector:     nodes,
		TunesMachine: wanted.TunesMachine,
		Utilization:  utilization,
		Avoid:        wanted.AvoidNodes,
		Nodes:        max(1, int(wanted.Nodes)),
		AnyZone:      wanted.AnyZone,
	}, nil
}

// Request is what one pod asks for.
type Request struct {
	Rules
	Pod    *corev1.Pod
	Group  GroupKey
	Tuning profiles.Tuning
}

// NewRequest validates a placement for a pod. It ignores the pod's own placement annotation.
// The pod need not exist: a namespace and a marked spec are enough.
func NewRequest(pod *corev1.Pod, wanted v1alpha1.Placement, catalog profiles.Catalog) (*Request, error) {
	rules, err := Compile(wanted)
	if err != nil {
		return nil, fmt.Errorf("invalid placement: %w", err)
	}
	tuning, err := catalog.Resolve(wanted)
	if err != nil {
		return nil, err
	}
	if err := checkSysctls(&pod.Spec, tuning.NodeTuning); err != nil {
		return nil, err
	}
	rules.TunesMachine = rules.TunesMachine || settings.ChangesMachine(tuning.NodeTuning)
	return &Request{Rules: rules, Pod: pod, Group: GroupOf(pod, wanted), Tuning: tuning}, nil
}

// ParseRequest is NewRequest for a benchmark pod and the placement in its annotation.
func ParseRequest(pod *corev1.Pod, catalog profiles.Catalog) (*Request, error) {
	if !IsBenchmark(pod) {
		return nil, ErrNotBenchmark
	}
	wanted, err := ParseAnnotation(pod.Annotations)
	if err != nil {
		return nil, err
	}
	return NewRequest(pod, wanted, catalog)
}

// checkSysctls fails if the pod does not set a namespaced sysctl of the tuning, which the node cannot set for it.
func checkSysctls(pod *corev1.PodSpec, tuning v1alpha1.NodeTuning) error {
	needed, err := settings.ForPod(tuning, pod)
	if err != nil {
		return err
	}
	for _, sysctl := range needed {
		if pod.SecurityContext == nil || !slices.Contains(pod.SecurityContext.Sysctls, sysctl) {
			return fmt.Errorf("%s would not reach the pod: set it to %q in the pod's securityContext.sysctls",
				sysctl.Name, sysctl.Value)
		}
	}
	return nil
}

// ParseAnnotation reads the placement annotation. An unknown or repeated field is an error.
func ParseAnnotation(annotations map[string]string) (v1alpha1.Placement, error) {
	const key = v1alpha1.AnnotationPlacement
	text := annotations[key]
	if len(text) > maxAnnotationBytes {
		return v1alpha1.Placement{}, fmt.Errorf("annotation %s is longer than %d bytes", key, maxAnnotationBytes)
	}
	var wanted v1alpha1.Placement
	if err := unmarshalStrict([]byte(text), &wanted); err != nil {
		return v1alpha1.Placement{}, fmt.Errorf("annotation %s: %w", key, err)
	}
	return wanted, nil
}

func unmarshalStrict(data []byte, into *v1alpha1.Placement) error {
	// The planner writes JSON, which does not need the slower YAML parser.
	if !json.Valid(data) {
		converted, err := yaml.YAMLToJSONStrict(data)
		if err != nil {
			return err
		}
		data = converted
	}
	strictErrs, err := strictjson.UnmarshalStrict(data, into)
	if err != nil {
		return err
	}
	return errors.Join(strictErrs...)
}

// GroupOf returns the group of a pod with this placement.
func GroupOf(pod *corev1.Pod, wanted v1alpha1.Placement) GroupKey {
	return GroupKey{Namespace: pod.Namespace, Name: cmp.Or(wanted.Group, string(pod.UID), pod.Name)}
}

// indexLabels tell apart the pods that one template makes.
var indexLabels = []string{
	"jobset.sigs.k8s.io/job-index",
	"batch.kubernetes.io/job-completion-index",
	"training.kubeflow.org/replica-index",
}

// Role identifies the pod within its group. The corresponding pods of successive trials have the same role.
func (r *Request) Role() string {
	parts := []string{r.Pod.Labels[v1alpha1.LabelRole]}
	for _, label := range indexLabels {
		if index, ok := r.Pod.Labels[label]; ok {
			parts = append(parts, index)
		}
	}
	return strings.Join(parts, "/")
}

// runID is the same for the pods of one trial, and empty for a pod that names no run.
func (r *Request) runID() string { return r.Pod.Annotations[v1alpha1.AnnotationRun] }
