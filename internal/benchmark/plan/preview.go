package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// maxSampled bounds the variants that Sample renders, so that the webhook answers in time.
const maxSampled = 200

// Preview returns a variant's first Trial, as it would be made.
func (p *Plan) Preview(variant *matrix.Variant) *v1alpha1.Trial {
	return p.NewTrial(variant, Slot{Purpose: v1alpha1.PurposeMeasure})
}

// Rendered is a Trial and the objects that it would create.
type Rendered struct {
	Trial    *v1alpha1.Trial
	Workload *unstructured.Unstructured
	// Server and Setup are nil if the Benchmark has none.
	Server, Setup *unstructured.Unstructured
}

// Render returns a variant's first Trial with its workload and its server.
func (p *Plan) Render(variant *matrix.Variant) (Rendered, error) {
	return p.renderTrial(p.Preview(variant))
}

func (p *Plan) renderTrial(trial *v1alpha1.Trial) (Rendered, error) {
	rendered := Rendered{Trial: trial}
	var err error
	if rendered.Workload, err = p.Workload(trial, ""); err != nil {
		return Rendered{}, err
	}
	if p.HasServer() {
		if rendered.Server, err = p.Server(trial); err != nil {
			return Rendered{}, err
		}
	}
	if p.HasSetup() {
		setup := trial.DeepCopy()
		setup.Spec.Purpose = v1alpha1.PurposeSetup
		if rendered.Setup, err = p.Workload(setup, ""); err != nil {
			return Rendered{}, err
		}
	}
	return rendered, nil
}

// Check returns the first error in rendering a variant.
func (p *Plan) Check(variant *matrix.Variant) error {
	if _, err := p.Render(variant); err != nil {
		return err
	}
	return p.checkKnobExtremes(variant)
}

// Sample checks all variants if there are few. Otherwise it checks enough
// to use each value of each axis, and at most maxSampled.
func (p *Plan) Sample() error {
	seen := map[*matrix.Value]bool{}
	checked := 0
	for _, variant := range p.Variants {
		seenBefore := len(seen)
		for _, value := range variant.Values() {
			seen[value] = true
		}
		hasNewValue := len(seen) > seenBefore
		if !hasNewValue && len(p.Variants) > maxSampled {
			continue
		}
		if err := p.Check(variant); err != nil {
			return err
		}
		checked++
		if checked == maxSampled {
			break
		}
	}
	return nil
}

// Request returns what the Benchmark's pods will ask of the pool, before there are any. Callers must not change it.
func (p *Plan) Request() (*placement.Request, error) { return p.request() }

func (p *Plan) newRequest() (*placement.Request, error) {
	trial := p.mostDemandingTrial()
	// No running group has this name, so the request is for a new block.
	trial.Spec.Group = "preview"
	tuning, err := p.tuningOf(trial)
	if err != nil {
		return nil, err
	}
	object, err := p.Workload(trial, "")
	if err != nil {
		return nil, err
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: trial.Namespace, Name: trial.Name, Labels: object.GetLabels()},
		// This stays for a kind without pod templates: a pod that fits anywhere and needs no sysctls of its own.
		Spec: corev1.PodSpec{Containers: []corev1.Container{{}}, HostNetwork: true, HostIPC: true},
	}
	err = p.Kind.EachPod(object, func(_ string, template *corev1.PodTemplateSpec) error {
		pod.Spec = onAnyNode(template.Spec)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return placement.NewRequest(pod, p.placementOf(trial, tuning.Profile), p.inputs.Catalog)
}

// mostDemandingTrial returns a trial of the first scenario that changes the node's
// settings, if there is one, because a block needs nodes that can take all its trials.
func (p *Plan) mostDemandingTrial() *v1alpha1.Trial {
	variants := p.Scenarios[0].Variants
	if last := variants[len(variants)-1]; IsTuned(last) && p.Search.SearchSpace != "" {
		knobs, _ := p.Search.extremes()
		return p.NewTrial(last, Slot{Choice: Choice{Knobs: knobs}})
	}
	changing := slices.IndexFunc(variants, func(variant *matrix.Variant) bool {
		return settings.ChangesNode(p.tunings[variant.Profile()].NodeTuning)
	})
	return p.Preview(variants[max(0, changing)])
}
