package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/benchmark/template"
	"github.com/quietbench/quietbench/internal/benchmark/workload"
	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/internal/pool/marking"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/pool/profiles"
	"github.com/quietbench/quietbench/internal/pool/selector"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// ServerRole is the role of the pod that workload.server describes.
	ServerRole = "quietbench-server"
	// ServerVariable gives the workload's containers the server's IP address.
	ServerVariable = "QUIETBENCH_SERVER"
	// AnnotationContainers lists the containers that the template asked for. Any others were injected.
	AnnotationContainers = "quietbench.dev/containers"
)

// Site is what is known of a trial only when it starts.
type Site struct {
	ServerAddress string
}

// ServerName is the name of a trial's server pod.
func ServerName(trial *v1alpha1.Trial) string { return trial.Name + "-server" }

// HasServer reports whether each trial starts a server first.
func (p *Plan) HasServer() bool { return p.server != nil }

// Workload renders a current Trial's object, with its pods marked.
func (p *Plan) Workload(trial *v1alpha1.Trial, site Site) (*unstructured.Unstructured, error) {
	object, err := p.object(trial, site, p.Kind, p.template, trial.Name, "")
	if err != nil {
		return nil, fmt.Errorf("workload.template, for %s: %w", trial.Spec.Variant, err)
	}
	return object, nil
}

// Server renders a current Trial's server pod.
func (p *Plan) Server(trial *v1alpha1.Trial, site Site) (*unstructured.Unstructured, error) {
	object, err := p.object(trial, site, p.serverKind, p.server, ServerName(trial), ServerRole)
	if err != nil {
		return nil, fmt.Errorf("workload.server, for %s: %w", trial.Spec.Variant, err)
	}
	return object, nil
}

func (p *Plan) object(trial *v1alpha1.Trial, site Site, kind *workload.Kind, template *template.Template, name, role string) (*unstructured.Unstructured, error) {
	tuning, err := p.tuningOf(trial)
	if err != nil {
		return nil, err
	}
	spec, err := template.Render(p.templateData(trial))
	if err != nil {
		return nil, err
	}
	object, err := kind.New(spec)
	if err != nil {
		return nil, err
	}
	marks := metav1.ObjectMeta{Labels: map[string]string{v1alpha1.LabelBenchmark: trial.Spec.Benchmark, v1alpha1.LabelTrial: trial.Name}}
	if err := marking.Annotate(&marks, p.placementOf(trial, tuning.Profile)); err != nil {
		return nil, err
	}
	if trial.UID != "" {
		marks.Annotations[v1alpha1.AnnotationRun] = string(trial.UID)
	}
	object.SetNamespace(trial.Namespace)
	object.SetName(name)
	object.SetLabels(marks.Labels)
	object.SetAnnotations(marks.Annotations)
	main, hasMain := p.Benchmark.Spec.Workload.Container, len(kind.Spec.PodTemplates) == 0
	err = kind.ChangePods(object, func(place string, pod *corev1.PodTemplateSpec) error {
		pod.Labels, pod.Annotations = labels.Merge(pod.Labels, marks.Labels), labels.Merge(pod.Annotations, marks.Annotations)
		pod.Labels[v1alpha1.LabelRole] = LabelValue(cmp.Or(role, place, "main"))
		var containers []string
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			containers = append(containers, container.Name)
		}
		pod.Annotations[AnnotationContainers] = strings.Join(containers, " ")
		hasMain = hasMain || slices.Contains(containers[len(pod.Spec.InitContainers):], main)
		if site.ServerAddress != "" {
			addVariable(&pod.Spec, corev1.EnvVar{Name: ServerVariable, Value: site.ServerAddress})
		}
		return marking.Mark(&pod.Spec, tuning.NodeTuning, p.mode)
	})
	if err == nil && role == "" && main != "" && !hasMain {
		err = fmt.Errorf("it has no container %q, which workload.container names", main)
	}
	return object, err
}

func addVariable(pod *corev1.PodSpec, variable corev1.EnvVar) {
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			// First, so that the container's own variables can refer to it.
			containers[i].Env = slices.Insert(containers[i].Env, 0, variable)
		}
	}
}

func (p *Plan) templateData(trial *v1alpha1.Trial) map[string]any {
	variant := p.byName[trial.Spec.Variant]
	data := map[string]any{matrix.ProfileAxis: variant.Profile()}
	for axis, value := range variant.Values() {
		data[axis] = value.Copy()
	}
	if p.Search != nil {
		maps.Copy(data, p.Search.paramValues(trial.Spec.Knobs))
	}
	return data
}

func (p *Plan) placementOf(trial *v1alpha1.Trial, profile string) v1alpha1.Placement {
	wanted := p.Benchmark.Spec.Placement
	wanted.NodeSelectorTerms, wanted.Group, wanted.Profile = p.terms, trial.Spec.Group, profile
	if len(trial.Spec.Knobs) > 0 {
		wanted.SearchSpace, wanted.Settings = p.Search.SearchSpace, p.Search.nodeSettings(trial.Spec.Knobs)
	}
	if trial.Spec.Node != "" {
		pinned := append([]string{trial.Spec.Node}, trial.Spec.Partners...)
		wanted.NodeSelectorTerms = selector.And(p.terms, []corev1.NodeSelectorTerm{{
			MatchFields: []corev1.NodeSelectorRequirement{{Key: "metadata.name", Operator: corev1.NodeSelectorOpIn, Values: pinned}},
		}})
	}
	return wanted
}

// Preview is a variant's first Trial, as it would be made.
func (p *Plan) Preview(variant *matrix.Variant) *v1alpha1.Trial {
	return p.NewTrial(variant, Slot{Purpose: v1alpha1.PurposeMeasure})
}

// Check renders a variant, and returns its first fault.
func (p *Plan) Check(variant *matrix.Variant) error {
	return cmp.Or(p.checkTrial(p.Preview(variant)), p.checkEnds(variant))
}

func (p *Plan) checkTrial(trial *v1alpha1.Trial) error {
	_, err := p.Workload(trial, Site{})
	if err == nil && p.HasServer() {
		_, err = p.Server(trial, Site{})
	}
	return err
}

// Sample checks enough variants to use each value of each axis, up to a bound that keeps it quick.
func (p *Plan) Sample() error {
	const most = 200
	seen, checked := map[*matrix.Value]bool{}, 0
	for _, variant := range p.Variants {
		before := len(seen)
		for value := range maps.Values(variant.Values()) {
			seen[value] = true
		}
		if len(seen) == before && len(p.Variants) > most {
			continue
		}
		if err := p.Check(variant); err != nil {
			return err
		}
		if checked++; checked == most {
			break
		}
	}
	return nil
}

// Request stands for the Benchmark's pods before there are any. It asks for a
// profile that changes the node, if there is one, since a block needs nodes that can take it.
func (p *Plan) Request(catalog profiles.Catalog) (*placement.Request, error) {
	variants := p.Scenarios[0].Variants
	demanding := slices.IndexFunc(variants, func(v *matrix.Variant) bool { return settings.ChangesNode(p.tunings[v.Profile()].NodeTuning) })
	trial := p.Preview(variants[max(0, demanding)])
	if last := variants[len(variants)-1]; IsTuned(last) && p.Search.SearchSpace != "" {
		trial = p.NewTrial(last, Slot{Choice: Choice{Knobs: p.Search.everyKnob(false)}})
	}
	// No running group has this name, so the answer is for a new block.
	trial.Spec.Group = "preview"
	object, err := p.Workload(trial, Site{})
	if err != nil {
		return nil, err
	}
	// Of a kind without templates nothing is known, but that its pods will be marked.
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: trial.Namespace, Name: trial.Name, Labels: object.GetLabels(), Annotations: object.GetAnnotations()},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{}}, HostNetwork: true, HostIPC: true},
	}
	err = p.Kind.EachPod(object, func(_ string, template *corev1.PodTemplateSpec) error {
		pod.Spec = template.Spec
		return nil
	})
	if err != nil {
		return nil, err
	}
	return placement.ParseRequest(pod, catalog)
}
