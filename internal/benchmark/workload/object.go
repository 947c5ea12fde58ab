package workload

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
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
		var value any
		var err error
		if raw := k.Spec.Overrides[path].Raw; raw != nil {
			err = json.Unmarshal(raw, &value)
		}
		// What follows the last * is made if it is missing.
		steps := split(path)
		start := len(steps)
		for start > 0 && steps[start-1] != "*" {
			start--
		}
		if start == len(steps) {
			return nil, fmt.Errorf("the override %q does not end in a field", path)
		}
		visit(object.Object, steps[:start], nil, func(parent map[string]any, _ []string) {
			if value == nil {
				unstructured.RemoveNestedField(parent, steps[start:]...)
			} else if failed := unstructured.SetNestedField(parent, value, steps[start:]...); failed != nil {
				err = failed
			}
		})
		if err != nil {
			return nil, fmt.Errorf("setting %s: %w", path, err)
		}
	}
	return object, nil
}

// EachPod calls f with a copy of each pod template. The place tells templates apart: it is what the path's stars stood for.
func (k *Kind) EachPod(object *unstructured.Unstructured, f func(place string, template *corev1.PodTemplateSpec) error) error {
	return k.eachPod(object, func(place string, template *corev1.PodTemplateSpec, _ map[string]any) error {
		return f(place, template)
	})
}

// ChangePods is EachPod, with what f changes written back.
func (k *Kind) ChangePods(object *unstructured.Unstructured, f func(place string, template *corev1.PodTemplateSpec) error) error {
	return k.eachPod(object, func(place string, template *corev1.PodTemplateSpec, fields map[string]any) error {
		if err := f(place, template); err != nil {
			return err
		}
		changed, err := runtime.DefaultUnstructuredConverter.ToUnstructured(template)
		maps.Copy(fields, changed)
		return err
	})
}

func (k *Kind) eachPod(object *unstructured.Unstructured, f func(string, *corev1.PodTemplateSpec, map[string]any) error) error {
	var err error
	found := false
	for _, path := range k.Spec.PodTemplates {
		visit(object.Object, split(path), nil, func(fields map[string]any, stars []string) {
			var template corev1.PodTemplateSpec
			if found = true; err == nil {
				err = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &template)
			}
			if err == nil {
				err = f(strings.Join(stars, "."), &template, fields)
			}
		})
	}
	if !found && len(k.Spec.PodTemplates) > 0 {
		return fmt.Errorf("a %s needs a pod template at %s", k.GVK.Kind, strings.Join(k.Spec.PodTemplates, " or "))
	}
	return err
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
	// A step into a list takes its star along, since only maps are visited.
	step := 1
	if _, isList := fields[path[0]].([]any); isList {
		step = min(2, len(path))
	}
	visit(fields, path[:step], nil, func(inner map[string]any, _ []string) { pods += podsUnder(inner, path[step:]) })
	for _, name := range []string{"replicas", "completions", "parallelism"} {
		if copies, ok := fields[name].(int64); ok {
			return pods * copies
		}
	}
	return pods
}

func split(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '.' })
}

// visit calls f with each map at the path, and with the keys that its stars stood for.
func visit(value any, path, stars []string, f func(map[string]any, []string)) {
	switch value := value.(type) {
	case map[string]any:
		switch {
		case len(path) == 0:
			f(value, stars)
		case path[0] != "*":
			visit(value[path[0]], path[1:], stars, f)
		default:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				visit(value[key], path[1:], append(slices.Clip(stars), key), f)
			}
		}
	case []any:
		for i, item := range value {
			if len(path) > 0 && path[0] == "*" {
				visit(item, path[1:], append(slices.Clip(stars), strconv.Itoa(i)), f)
			}
		}
	}
}
