package workload

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
)

// New makes an object of the kind from its spec, with the kind's overrides.
func (k *Kind) New(spec map[string]any) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	object.SetGroupVersionKind(k.GVK)
	for _, path := range slices.Sorted(maps.Keys(k.Spec.Overrides)) {
		if err := override(object.Object, path, k.Spec.Overrides[path].Raw); err != nil {
			return nil, err
		}
	}
	return object, nil
}

// override sets each field at a path to a JSON value, or removes it for null.
func override(object map[string]any, path string, raw []byte) error {
	var value any
	if raw != nil {
		if err := json.Unmarshal(raw, &value); err != nil {
			return fmt.Errorf("setting %s: %w", path, err)
		}
	}
	// What follows the last * is made if it is missing.
	steps := split(path)
	start := len(steps)
	for start > 0 && steps[start-1] != "*" {
		start--
	}
	if start == len(steps) {
		return fmt.Errorf("the override %q does not end in a field", path)
	}
	for _, parent := range find(object, steps[:start]) {
		if value == nil {
			unstructured.RemoveNestedField(parent.fields, steps[start:]...)
		} else if err := unstructured.SetNestedField(parent.fields, value, steps[start:]...); err != nil {
			return fmt.Errorf("setting %s: %w", path, err)
		}
	}
	return nil
}

// PodVisitor is called with a pod template. The role tells an object's templates apart: it is
// the keys or indexes that the stars in the template's path matched, and empty if there are no stars.
type PodVisitor func(role string, template *corev1.PodTemplateSpec) error

// EachPod calls visit with a copy of each pod template.
func (k *Kind) EachPod(object *unstructured.Unstructured, visit PodVisitor) error {
	return k.ChangePods(object.DeepCopy(), visit)
}

// ChangePods calls change with each pod template, and writes the result back into the object.
func (k *Kind) ChangePods(object *unstructured.Unstructured, change PodVisitor) error {
	var matches []match
	for _, path := range k.Spec.PodTemplates {
		matches = append(matches, find(object.Object, split(path))...)
	}
	if len(matches) == 0 && k.HasPodTemplates() {
		return fmt.Errorf("a %s needs a pod template at %s", k.GVK.Kind, strings.Join(k.Spec.PodTemplates, " or "))
	}
	for _, m := range matches {
		var template corev1.PodTemplateSpec
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(m.fields, &template); err != nil {
			return err
		}
		if err := change(strings.Join(m.stars, "."), &template); err != nil {
			return err
		}
		changed, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&template)
		if err != nil {
			return err
		}
		maps.Copy(m.fields, changed)
	}
	return nil
}

// Containers returns the fields of each container and init container. A change to them changes the object.
func (k *Kind) Containers(object *unstructured.Unstructured) []map[string]any {
	var containers []map[string]any
	for _, path := range k.Spec.PodTemplates {
		for _, list := range []string{".spec.containers.*", ".spec.initContainers.*"} {
			for _, m := range find(object.Object, split(path+list)) {
				containers = append(containers, m.fields)
			}
		}
	}
	return containers
}

// PodCount is how many pods the object runs in all, going by the fields that
// Kubernetes' conventions put above a pod template: replicas, and completions or parallelism.
func (k *Kind) PodCount(object *unstructured.Unstructured) int {
	var total int64
	for _, path := range k.Spec.PodTemplates {
		total += podsUnder(object.Object, split(path))
	}
	return int(total)
}

func podsUnder(fields map[string]any, path []string) (pods int64) {
	if len(path) == 0 {
		return 1
	}
	// A step into a list takes its star along, since only maps are found.
	step := 1
	if _, isList := fields[path[0]].([]any); isList {
		step = min(2, len(path))
	}
	for _, inner := range find(fields, path[:step]) {
		pods += podsUnder(inner.fields, path[step:])
	}
	for _, name := range []string{"replicas", "completions", "parallelism"} {
		if copies, ok := fields[name].(int64); ok {
			return pods * copies
		}
	}
	return pods
}
