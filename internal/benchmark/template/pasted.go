package template

import (
	"errors"
	"reflect"

	"go.yaml.in/yaml/v3"
)

// checkIsSpec says what to write if the template is more, or less, than an object's spec.
func checkIsSpec(root *yaml.Node, shape Shape) error {
	if shape.Type != nil && shape.Type.Kind() != reflect.Struct {
		return nil
	}
	keys := map[string]bool{}
	for i := 0; root.Kind == yaml.MappingNode && i < len(root.Content); i += 2 {
		keys[root.Content[i].Value] = true
	}
	takes := func(key string) bool {
		_, known := shape.child(key)
		return known
	}
	switch {
	case keys["spec"] && (keys["apiVersion"] || !takes("spec")):
		return errors.New("this is a whole manifest: paste only what is under spec:, or run it as it is with `run -f`")
	case keys["containers"] && !takes("containers"):
		return errors.New("this is a pod's spec: set the workload's `kind: Pod`, or indent it under `template:` and `spec:`")
	case keys["template"] && !takes("template") && takes("containers"):
		return errors.New("a pod's spec is wanted here: paste only what is under `template:` and `spec:`")
	}
	return nil
}
