// Package plan checks a Benchmark and expands it into what will run: its
// variants, their workloads, and the rules for repeating them. It is pure, so
// `quietbench plan`, the webhook and the planner see the same plan.
package plan

import (
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/benchmark/template"
	"github.com/quietbench/quietbench/internal/benchmark/workload"
	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/pool/marking"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/pool/profiles"
	"github.com/quietbench/quietbench/internal/pool/selector"
	"github.com/quietbench/quietbench/internal/results/stopping"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// maxTerms bounds the node selector terms of the placement and the profiles combined.
const maxTerms = 256

// Inputs are all that a plan needs besides the Benchmark.
type Inputs struct {
	Catalog profiles.Catalog
	// Kinds come before the built-in ones. Of two with one name, the first is used.
	Kinds []v1alpha1.WorkloadKind
	// Mode says which scheduler the pods are marked for.
	Mode marking.Mode
}

// Plan is a Benchmark that has been checked. It is safe for concurrent use.
type Plan struct {
	*matrix.Matrix
	Benchmark *v1alpha1.Benchmark
	Kind      *workload.Kind
	Rule      stopping.Rule
	Parser    parse.Options
	// Search is nil without tuning.
	Search *Search
	// Missing names a profile, search space or build that does not exist yet. Such a plan can be shown, but not run.
	Missing  error
	Warnings []string
	// Edition is a hash that changes with any edit of the Benchmark, its builds, its profiles or its kind.
	Edition string

	inputs           Inputs
	workloadTemplate *template.Template
	// setupTemplate is nil without a setup.
	setupTemplate *template.Template
	// These two are nil without a server.
	serverTemplate *template.Template
	serverKind     *workload.Kind
	// buildValues is spec.buildValues, with those of a history's earlier builds.
	buildValues map[string]string
	// tunings are the resolved profiles, by name.
	tunings map[string]profiles.Tuning
	// terms select the nodes that suit the placement and every profile.
	terms  []corev1.NodeSelectorTerm
	byName map[string]*matrix.Variant
	// revision is the part of their revisions that all variants share.
	revision string
	// criteria is a hash of the timeout and the required metrics.
	criteria string

	// These are computed on first use.
	revisions sync.Map // *matrix.Variant to string
	request   func() (*placement.Request, error)
}

// New checks a Benchmark. It renders no workload: Sample does that.
func New(benchmark *v1alpha1.Benchmark, inputs Inputs) (*Plan, error) {
	p := &Plan{
		Benchmark: benchmark,
		Parser:    parse.Options{Parser: benchmark.Spec.Parser, Custom: benchmark.Spec.CustomMetrics},
		inputs:    inputs,
		byName:    map[string]*matrix.Variant{},
	}
	p.request = sync.OnceValues(p.newRequest)
	spec, err := p.effectiveSpec()
	if err != nil {
		return nil, err
	}
	if p.Matrix, err = matrix.Expand(spec); err != nil {
		return nil, err
	}
	for _, variant := range p.Variants {
		p.byName[variant.Name] = variant
	}
	if p.Rule, err = ruleOf(spec.Repetitions, p.defaultMinBlocks()); err != nil {
		return nil, fmt.Errorf("repetitions: %w", err)
	}
	if err := p.checkBisectBudget(); err != nil {
		return nil, err
	}
	if err := p.Parser.Validate(); err != nil {
		return nil, err
	}
	if err := checkSchema(benchmark); err != nil {
		return nil, err
	}
	if err := p.resolveProfiles(spec, inputs.Catalog); err != nil {
		return nil, err
	}
	if err := p.resolveSearch(inputs.Catalog); err != nil {
		return nil, err
	}
	if err := p.compileTemplates(inputs.Kinds); err != nil {
		return nil, err
	}
	p.computeHashes(spec)
	return p, nil
}

// effectiveSpec returns a copy of the spec that lists all the builds and profiles that will run.
func (p *Plan) effectiveSpec() (*v1alpha1.BenchmarkSpec, error) {
	spec := p.Benchmark.Spec
	if err := p.resolveBuilds(&spec); err != nil {
		return nil, err
	}
	if spec.Placement.Group != "" || spec.Placement.SearchSpace != "" || len(spec.Placement.Settings) > 0 {
		return nil, errors.New("placement: the planner sets group, searchSpace and settings")
	}
	if spec.Placement.Profile != "" {
		if len(spec.Profiles) > 0 {
			return nil, errors.New("set either profiles or placement.profile")
		}
		spec.Profiles = []string{spec.Placement.Profile}
	}
	if err := p.addTunedProfile(&spec); err != nil {
		return nil, err
	}
	return &spec, nil
}

// noteMissing keeps the first input that is found missing.
func (p *Plan) noteMissing(err error) {
	if p.Missing == nil {
		p.Missing = err
	}
}

// Timeout bounds one trial.
func (p *Plan) Timeout() time.Duration { return p.Benchmark.Spec.Timeout.Or(time.Hour) }

// resolveProfiles sets tunings and terms.
func (p *Plan) resolveProfiles(spec *v1alpha1.BenchmarkSpec, catalog profiles.Catalog) error {
	rules, err := placement.Compile(spec.Placement)
	if err != nil {
		return fmt.Errorf("placement: %w", err)
	}
	p.tunings = map[string]profiles.Tuning{}
	p.terms = spec.Placement.NodeSelectorTerms
	for _, name := range spec.Profiles {
		if name == v1alpha1.TunedProfile {
			continue
		}
		tuning, err := catalog.Resolve(v1alpha1.Placement{Profile: name})
		if errors.Is(err, profiles.ErrNotInCatalog) {
			p.noteMissing(err)
		} else if err != nil {
			return err
		}
		p.tunings[name] = tuning
		if selector.Covers(tuning.Selector, rules.Selector) {
			continue
		}
		// A block runs all its profiles on the same nodes, so each trial must ask for nodes that suit them all.
		p.terms = selector.And(p.terms, catalog.Profiles[name].Spec.NodeSelectorTerms)
		if len(p.terms) > maxTerms {
			return fmt.Errorf("the selectors of the placement and the profiles combine to more than %d terms", maxTerms)
		}
		p.Warnings = append(p.Warnings, fmt.Sprintf(
			"TuningProfile %q may fit fewer nodes than the placement asks for, "+
				"and all profiles are compared on those alone", name))
	}
	return nil
}

func (p *Plan) compileTemplates(kinds []v1alpha1.WorkloadKind) (err error) {
	source := p.Benchmark.Spec.Workload
	p.Kind, p.workloadTemplate, err = compileTemplate(source.Kind, source.Template, kinds)
	if err != nil {
		return fmt.Errorf("workload.template: %w", err)
	}
	if source.Setup != "" {
		if p.setupTemplate, err = template.Compile(source.Setup, p.Kind.Shape()); err != nil {
			return fmt.Errorf("workload.setup: %w", err)
		}
	}
	if source.Server == "" {
		return nil
	}
	if !p.Kind.HasPodTemplates() {
		return fmt.Errorf("workload.server: a %s has no pod template to give the server's address to", p.Kind.GVK.Kind)
	}
	p.serverKind, p.serverTemplate, err = compileTemplate("pod", source.Server, nil)
	if err != nil {
		return fmt.Errorf("workload.server: %w", err)
	}
	return nil
}

func compileTemplate(
	kindName, text string, kinds []v1alpha1.WorkloadKind,
) (*workload.Kind, *template.Template, error) {
	source, err := workload.Find(kindName, kinds)
	if err != nil {
		return nil, nil, err
	}
	kind, err := workload.Compile(source)
	if err != nil {
		return nil, nil, err
	}
	compiled, err := template.Compile(text, kind.Shape())
	return kind, compiled, err
}
