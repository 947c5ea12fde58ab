package plan

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/quietbench/quietbench/internal/results/variant"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// HasSetup reports whether a block starts with a setup.
func (p *Plan) HasSetup() bool { return p.setupTemplate != nil }

// UnmeasuredPerBlock counts the trials before a block's first measured one.
func (p *Plan) UnmeasuredPerBlock() int {
	if p.HasSetup() {
		return 1 + int(p.Benchmark.Spec.Warmups)
	}
	return int(p.Benchmark.Spec.Warmups)
}

// setup renders the object of a Setup trial.
func (p *Plan) setup(trial *v1alpha1.Trial, source objectSource) (*unstructured.Unstructured, error) {
	source.template = p.setupTemplate
	source.mainContainer = ""
	source.hidden = p.valuesThatDiffer(trial)
	object, err := p.render(trial, source)
	if err == nil {
		return object, nil
	}
	source.hidden = nil
	if _, withAllValues := p.render(trial, source); withAllValues == nil {
		return nil, fmt.Errorf("workload.setup runs once for all variants of a block, "+
			"so it cannot read a value that is compared or tuned: %w", err)
	}
	return nil, fmt.Errorf("workload.setup, for %s: %w", trial.Spec.Variant, err)
}

// valuesThatDiffer names the values that the other trials of the block may not share.
func (p *Plan) valuesThatDiffer(trial *v1alpha1.Trial) []string {
	scenario := p.byName[trial.Spec.Variant].Scenario
	if len(scenario.Variants) == 1 && !p.ChecksBuilds() {
		return nil
	}
	var names []string
	for _, part := range variant.Parse(trial.Spec.Variant).Minus(variant.Parse(scenario.Name)) {
		names = append(names, part.Axis)
	}
	if p.Search != nil {
		for _, param := range p.Search.Params {
			names = append(names, param.Name)
		}
	}
	return names
}
