package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/benchmark/template"
	"github.com/quietbench/quietbench/internal/benchmark/workload"
	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/internal/pool/marking"
	"github.com/quietbench/quietbench/internal/pool/selector"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// ServerRole is the role of the pod that workload.server describes.
	ServerRole = benchnode.ServerRole
	// ServerVariable gives the workload's containers the server's IP address.
	ServerVariable = "QUIETBENCH_SERVER"
	// AnnotationContainers lists the containers that the template asked for. Any others were injected.
	AnnotationContainers = "quietbench.dev/containers"
)

// ServerName is the name of a trial's server pod.
func ServerName(trial *v1alpha1.Trial) string { return trial.Name + "-server" }

// HasServer reports whether each trial starts a server first.
func (p *Plan) HasServer() bool { return p.serverTemplate != nil }

// Workload renders a current Trial's object, with its pods marked. The server's address is empty if there is none.
func (p *Plan) Workload(trial *v1alpha1.Trial, serverAddress string) (*unstructured.Unstructured, error) {
	source := objectSource{
		name:          trial.Name,
		kind:          p.Kind,
		template:      p.workloadTemplate,
		mainContainer: p.Benchmark.Spec.Workload.Container,
		serverAddress: serverAddress,
		metadata:      lo.FromPtr(p.Benchmark.Spec.Workload.Metadata),
	}
	if trial.Spec.Purpose == v1alpha1.PurposeSetup {
		return p.setup(trial, source)
	}
	object, err := p.render(trial, source)
	if err != nil {
		return nil, fmt.Errorf("workload.template, for %s: %w", trial.Spec.Variant, err)
	}
	return object, nil
}

// Server renders a current Trial's server pod.
func (p *Plan) Server(trial *v1alpha1.Trial) (*unstructured.Unstructured, error) {
	object, err := p.render(trial, objectSource{
		name:     ServerName(trial),
		kind:     p.serverKind,
		template: p.serverTemplate,
		role:     ServerRole,
	})
	if err != nil {
		return nil, fmt.Errorf("workload.server, for %s: %w", trial.Spec.Variant, err)
	}
	return object, nil
}

// objectSource is what differs between rendering a trial's workload and rendering its server.
type objectSource struct {
	name     string
	kind     *workload.Kind
	template *template.Template
	// role, if set, is the role of all the object's pods.
	role string
	// mainContainer, if set, must be in one of the pod templates.
	mainContainer string
	serverAddress string
	// hidden names the values that the template may not read.
	hidden []string
	// metadata is the user's, for the object alone.
	metadata v1alpha1.WorkloadMetadata
}

func (p *Plan) render(trial *v1alpha1.Trial, source objectSource) (*unstructured.Unstructured, error) {
	tuning, err := p.tuningOf(trial)
	if err != nil {
		return nil, err
	}
	spec, err := source.template.Render(lo.OmitByKeys(p.templateData(trial), source.hidden))
	if err != nil {
		return nil, err
	}
	object, err := source.kind.New(spec)
	if err != nil {
		return nil, err
	}
	workload.RenameReferences(object, p.Benchmark.Spec.Inputs)
	marks, err := p.marksOf(trial, tuning.Profile)
	if err != nil {
		return nil, err
	}
	object.SetNamespace(trial.Namespace)
	object.SetName(source.name)
	object.SetLabels(labels.Merge(source.metadata.Labels, marks.Labels))
	object.SetAnnotations(labels.Merge(source.metadata.Annotations, marks.Annotations))

	lacksMain := source.mainContainer != "" && source.kind.HasPodTemplates()
	err = source.kind.ChangePods(object, func(role string, pod *corev1.PodTemplateSpec) error {
		pod.Labels = labels.Merge(pod.Labels, marks.Labels)
		pod.Labels[v1alpha1.LabelRole] = LabelValue(cmp.Or(source.role, role, "main"))
		containers := namesOf(pod.Spec.Containers)
		pod.Annotations = labels.Merge(pod.Annotations, marks.Annotations)
		pod.Annotations[AnnotationContainers] = strings.Join(append(namesOf(pod.Spec.InitContainers), containers...), " ")
		if slices.Contains(containers, source.mainContainer) {
			lacksMain = false
		}
		if source.serverAddress != "" {
			addVariable(&pod.Spec, corev1.EnvVar{Name: ServerVariable, Value: source.serverAddress})
		}
		return marking.Mark(&pod.Spec, p.terms, tuning.NodeTuning, p.inputs.Mode)
	})
	if err != nil {
		return nil, err
	}
	if lacksMain {
		return nil, fmt.Errorf("workload.container names %q, and no container has that name",
			source.mainContainer)
	}
	return object, nil
}

// marksOf returns the labels and annotations that a trial's objects and their pods all get.
func (p *Plan) marksOf(trial *v1alpha1.Trial, profile string) (metav1.ObjectMeta, error) {
	marks := metav1.ObjectMeta{Labels: map[string]string{
		v1alpha1.LabelBenchmark: trial.Spec.Benchmark,
		v1alpha1.LabelTrial:     trial.Name,
	}}
	if trial.UID != "" {
		metav1.SetMetaDataAnnotation(&marks, v1alpha1.AnnotationRun, string(trial.UID))
	}
	err := marking.Annotate(&marks, p.placementOf(trial, profile))
	return marks, err
}

func namesOf(containers []corev1.Container) []string {
	var names []string
	for _, container := range containers {
		names = append(names, container.Name)
	}
	return names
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
	if p.Benchmark.Spec.EveryNode {
		// A parameter of the same name replaces it.
		data[nodeValue] = cmp.Or(trial.Spec.Node, previewNode)
	}
	for axis, value := range variant.Values() {
		data[axis] = value.Copy()
	}
	if value, isNamed := p.buildValues[variant.Build()]; isNamed {
		data[matrix.BuildAxis] = value
	}
	if p.Search != nil {
		maps.Copy(data, p.Search.paramValues(trial.Spec.Knobs))
	}
	return data
}

// tunesMachine reports whether any trial can change a setting of the whole machine. A block keeps
// its nodes, so its first trial must say so even if that one changes nothing.
func (p *Plan) tunesMachine() bool {
	for _, tuning := range p.tunings {
		if settings.ChangesMachine(tuning.NodeTuning) {
			return true
		}
	}
	isMachineWide := func(knob v1alpha1.Knob) bool { return settings.IsMachineWide(knob.Name) }
	return p.Search != nil && slices.ContainsFunc(p.Search.space.Knobs, isMachineWide)
}

// placementOf returns the Benchmark's placement with what one trial adds to it.
func (p *Plan) placementOf(trial *v1alpha1.Trial, profile string) v1alpha1.Placement {
	wanted := p.Benchmark.Spec.Placement
	wanted.NodeSelectorTerms = p.terms
	wanted.Group = trial.Spec.Group
	wanted.Profile = profile
	wanted.TunesMachine = wanted.TunesMachine || p.tunesMachine()
	wanted.AvoidNodes = slices.Concat(wanted.AvoidNodes, trial.Spec.AvoidNodes)
	if len(trial.Spec.Knobs) > 0 {
		wanted.SearchSpace = p.Search.SearchSpace
		wanted.Settings = p.Search.nodeSettings(trial.Spec.Knobs)
	}
	if trial.Spec.Node != "" {
		pinned := corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{{
			Key:      "metadata.name",
			Operator: corev1.NodeSelectorOpIn,
			Values:   append([]string{trial.Spec.Node}, trial.Spec.Partners...),
		}}}
		wanted.NodeSelectorTerms = selector.And(p.terms, []corev1.NodeSelectorTerm{pinned})
	}
	return wanted
}
