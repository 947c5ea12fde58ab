// Package workload makes and reads the objects that trials run. A kind of
// object is a row of data, a WorkloadKind; nothing here knows one by name.
package workload

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/quietbench/quietbench/internal/benchmark/template"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Kind is a WorkloadKind with its expressions compiled.
type Kind struct {
	Spec                       v1alpha1.WorkloadKindSpec
	GVK                        schema.GroupVersionKind
	succeeded, failed, logPods cel.Program
}

var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.Variable("object", cel.DynType), cel.Variable("pod", cel.DynType), cel.OptionalTypes())
})

// Compile checks a WorkloadKind.
func Compile(source *v1alpha1.WorkloadKind) (*Kind, error) {
	k := &Kind{Spec: source.Spec, GVK: schema.FromAPIVersionAndKind(source.Spec.APIVersion, source.Spec.Kind)}
	env, err := environment()
	if err != nil {
		return nil, err
	}
	var errs []error
	compile := func(field, expression string) cel.Program {
		ast, issues := env.Compile(expression)
		err := issues.Err()
		var program cel.Program
		if err == nil {
			program, err = env.Program(ast, cel.CostLimit(1_000_000))
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("WorkloadKind %q: %s: %w", source.Name, field, err))
		}
		return program
	}
	k.succeeded = compile("succeeded", k.Spec.Succeeded)
	k.failed = compile("failed", k.Spec.Failed)
	k.logPods = compile("logs.pods", cmp.Or(k.Spec.Logs.Pods, "true"))
	return k, errors.Join(errs...)
}

// Shape is what a template of the kind's spec must look like: all of it for a
// built-in kind, and its pod templates for any other.
func (k *Kind) Shape() template.Shape {
	if t := scheme.Scheme.AllKnownTypes()[k.GVK]; t != nil {
		if spec, ok := t.FieldByName("Spec"); ok {
			return template.Shape{Type: spec.Type}
		}
	}
	var shape template.Shape
	for _, path := range k.Spec.PodTemplates {
		if inner, ok := strings.CutPrefix(path, "spec."); ok {
			shape.Parts = append(shape.Parts, template.Part{Path: split(inner), Type: reflect.TypeFor[corev1.PodTemplateSpec]()})
		}
	}
	return shape
}

// State is how far a workload has come.
type State int

// The states.
const (
	Active State = iota
	Succeeded
	Failed
)

// StateOf reads a workload's status. With Failed comes the message of its last true condition.
func (k *Kind) StateOf(object *unstructured.Unstructured) (State, string) {
	switch {
	case holds(k.failed, "object", object.Object):
		var message string
		visit(object.Object, split("status.conditions.*"), nil, func(condition map[string]any, _ []string) {
			if text, _ := condition["message"].(string); text != "" && condition["status"] == "True" {
				message = text
			}
		})
		return Failed, message
	case holds(k.succeeded, "object", object.Object):
		return Succeeded, ""
	}
	return Active, ""
}

// CountsLogOf reports whether the pod's log holds the result.
func (k *Kind) CountsLogOf(pod *corev1.Pod) bool {
	if k.Spec.Logs.Pods == "" {
		return true
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
	return err == nil && holds(k.logPods, "pod", fields)
}

// holds is false if the expression reads a field that is not there: a new object has no status.
func holds(program cel.Program, variable string, object map[string]any) bool {
	result, _, err := program.Eval(map[string]any{variable: object})
	return err == nil && result.Value() == true
}
