// Package workload makes and reads the objects that trials run. Each kind of
// object is described by a WorkloadKind, and no code here is specific to one.
package workload

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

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

// Compile checks a WorkloadKind's expressions, and reports all that are invalid.
func Compile(source *v1alpha1.WorkloadKind) (*Kind, error) {
	k := &Kind{Spec: source.Spec, GVK: schema.FromAPIVersionAndKind(source.Spec.APIVersion, source.Spec.Kind)}
	var errs []error
	compile := func(field, expression string) cel.Program {
		program, err := compileExpression(expression)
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

func compileExpression(expression string) (cel.Program, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(expression)
	if err := issues.Err(); err != nil {
		return nil, err
	}
	return env.Program(ast, cel.CostLimit(1_000_000))
}

// HasPodTemplates reports whether the planner can mark the kind's pods itself. Otherwise the webhook must.
func (k *Kind) HasPodTemplates() bool { return len(k.Spec.PodTemplates) > 0 }

// kubernetesTypes has the Go types of Kubernetes' own kinds, in the API groups that run pods.
var kubernetesTypes = sync.OnceValue(func() map[schema.GroupVersionKind]reflect.Type {
	scheme := runtime.NewScheme()
	utilruntime.Must(corev1.AddToScheme(scheme))
	utilruntime.Must(batchv1.AddToScheme(scheme))
	utilruntime.Must(appsv1.AddToScheme(scheme))
	return scheme.AllKnownTypes()
})

// Shape returns the types that a template of the kind's spec must fit: those of the
// whole spec for one of Kubernetes' own kinds, and of the pod templates for any other.
func (k *Kind) Shape() template.Shape {
	if t := kubernetesTypes()[k.GVK]; t != nil {
		if spec, ok := t.FieldByName("Spec"); ok {
			return template.Shape{Type: spec.Type}
		}
	}
	var shape template.Shape
	for _, path := range k.Spec.PodTemplates {
		if inner, ok := strings.CutPrefix(path, "spec."); ok {
			part := template.Part{Path: split(inner), Type: reflect.TypeFor[corev1.PodTemplateSpec]()}
			shape.Parts = append(shape.Parts, part)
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
	case isTrue(k.failed, "object", object.Object):
		var message string
		for _, condition := range find(object.Object, split("status.conditions.*")) {
			if text, _ := condition.fields["message"].(string); text != "" && condition.fields["status"] == "True" {
				message = text
			}
		}
		return Failed, message
	case isTrue(k.succeeded, "object", object.Object):
		return Succeeded, ""
	}
	return Active, ""
}

// SucceedsWithItsPod reports whether the object is a Job of one pod, which nothing can fail once that has succeeded.
func (k *Kind) SucceedsWithItsPod(object *unstructured.Unstructured) bool {
	job, err := Find("job", nil)
	utilruntime.Must(err)
	hasJobsRules := k.Spec.Succeeded == job.Spec.Succeeded && k.Spec.Failed == job.Spec.Failed
	isJob := k.GVK == batchv1.SchemeGroupVersion.WithKind("Job")
	return isJob && hasJobsRules && k.PodCount(object) == 1 && k.Deadline(object) == 0
}

// CountsLogOf reports whether the pod's log holds the result.
func (k *Kind) CountsLogOf(pod *corev1.Pod) bool {
	if k.Spec.Logs.Pods == "" {
		return true
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
	return err == nil && isTrue(k.logPods, "pod", fields)
}

// isTrue evaluates an expression. Reading a missing field makes it false, since a new object has no status.
func isTrue(program cel.Program, variable string, object map[string]any) bool {
	result, _, err := program.Eval(map[string]any{variable: object})
	return err == nil && result.Value() == true
}
