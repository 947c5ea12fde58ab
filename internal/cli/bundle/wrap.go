package bundle

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/benchmark/workload"
	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// ErrNoWorkload means that the files hold nothing of a kind that is known so far.
var ErrNoWorkload = errors.New("the files hold no Benchmark, and no Job, Pod or other known kind of workload")

// imagePlaceholder stands for the build until the rest of a template has been escaped.
const imagePlaceholder = "quietbench-image-placeholder"

// WrapWorkload replaces the one workload among the documents by a Benchmark of it.
// If there are to be builds, each is the image of the workload's first container, and of all that share that image.
func (b *Bundle) WrapWorkload(builds int) error {
	position, source, err := b.findWorkload()
	if err != nil {
		return err
	}
	document := b.Documents[position]
	benchmark, err := b.benchmarkOf(document, source, builds > 0)
	if err != nil {
		return fmt.Errorf("%s: %w", document, err)
	}
	if builds <= 1 {
		benchmark.Spec.Repetitions = plan.EnoughForAMedian
	}
	document.TypeMeta = benchmark.TypeMeta
	document.Name = benchmark.Name
	if document.JSON, err = json.Marshal(benchmark); err != nil {
		return err
	}
	b.Documents[position] = document
	b.Wrapped = true
	return b.add(document)
}

// findWorkload returns the position of the one document of a known kind, and that kind.
func (b *Bundle) findWorkload() (int, *v1alpha1.WorkloadKind, error) {
	kinds := slices.Concat(b.Inputs.Kinds, workload.Builtin())
	position := -1
	var found v1alpha1.WorkloadKind
	for i, document := range b.Documents {
		kind, known := lo.Find(kinds, func(kind v1alpha1.WorkloadKind) bool {
			return kind.Spec.APIVersion == document.APIVersion && kind.Spec.Kind == document.Kind
		})
		if known && position >= 0 {
			return 0, nil, fmt.Errorf("%s and %s are both workloads: run one at a time", b.Documents[position], document)
		}
		if known {
			position = i
			found = kind
		}
	}
	if position < 0 && len(b.Documents) > 0 {
		first := b.Documents[0]
		return 0, nil, fmt.Errorf("%w: the first object is a %s of %s", ErrNoWorkload, first.Kind, first.APIVersion)
	}
	if position < 0 {
		return 0, nil, ErrNoWorkload
	}
	return position, &found, nil
}

func (b *Bundle) benchmarkOf(
	document manifest.Document, source *v1alpha1.WorkloadKind, imageIsBuild bool,
) (*v1alpha1.Benchmark, error) {
	kind, err := workload.Compile(source)
	if err != nil {
		return nil, err
	}
	object, err := document.Unstructured()
	if err != nil {
		return nil, err
	}
	removeWhatTheClusterAdded(object)
	if imageIsBuild {
		if err := replaceMainImage(kind, object); err != nil {
			return nil, err
		}
	}
	if pods := kind.PodCount(object); pods > 1 {
		b.warn(fmt.Sprintf("%s: its %d pods share one node; "+
			"for more, set placement.nodes in what `plan -o benchmark` prints", document, pods))
	}
	benchmark := &v1alpha1.Benchmark{}
	benchmark.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("Benchmark"))
	benchmark.Name = benchmarkName(cmp.Or(object.GetName(), object.GetGenerateName()))
	benchmark.Namespace = object.GetNamespace()
	benchmark.Spec.Workload.Kind = source.Name
	if len(object.GetLabels())+len(object.GetAnnotations()) > 0 {
		metadata := v1alpha1.WorkloadMetadata{Labels: object.GetLabels(), Annotations: object.GetAnnotations()}
		benchmark.Spec.Workload.Metadata = &metadata
	}
	benchmark.Spec.Workload.Template, err = templateOf(object)
	return benchmark, err
}

// templateOf returns a template that gives the object's spec, whatever text is in it.
func templateOf(object *unstructured.Unstructured) (string, error) {
	if object.Object["spec"] == nil {
		return "", errors.New("it has no spec")
	}
	spec, err := yaml.Marshal(object.Object["spec"])
	return strings.NewReplacer("{{", `{{ "{{" }}`, imagePlaceholder, `"{{ .build }}"`).Replace(string(spec)), err
}

// replaceMainImage changes only the images, so that the rest stays as it was written.
func replaceMainImage(kind *workload.Kind, object *unstructured.Unstructured) error {
	var images []string
	err := kind.EachPod(object, func(_ string, template *corev1.PodTemplateSpec) error {
		for _, container := range template.Spec.Containers {
			images = append(images, container.Image)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(images) == 0 {
		return errors.New("--image finds no container in it")
	}
	for _, container := range kind.Containers(object) {
		if image, _ := container["image"].(string); image == images[0] {
			container["image"] = imagePlaceholder
		}
	}
	return nil
}

// removeWhatTheClusterAdded lets the output of `kubectl get` run again under another name.
func removeWhatTheClusterAdded(object *unstructured.Unstructured) {
	if object.GetKind() == "Job" {
		unstructured.RemoveNestedField(object.Object, "spec", "selector")
		unstructured.RemoveNestedField(object.Object, "spec", "manualSelector")
	}
	if object.GetKind() == "Pod" && object.GetUID() != "" {
		unstructured.RemoveNestedField(object.Object, "spec", "nodeName")
	}
	for _, path := range []string{"metadata.labels", "metadata.annotations", "spec.template.metadata.labels"} {
		field, _, _ := unstructured.NestedFieldNoCopy(object.Object, strings.Split(path, ".")...)
		keys, _ := field.(map[string]any)
		maps.DeleteFunc(keys, func(key string, _ any) bool { return addedKey.MatchString(key) })
	}
}

var (
	addedKey  = regexp.MustCompile(`^(controller-uid|job-name|(batch|kubectl)\.kubernetes\.io/.*|quietbench\.dev/.*)$`)
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
)

func benchmarkName(text string) string {
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	name = name[:min(len(name), validation.LabelValueMaxLength)]
	return cmp.Or(strings.Trim(name, "-"), "benchmark")
}
