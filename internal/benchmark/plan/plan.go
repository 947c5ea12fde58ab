// Package plan checks a Benchmark and works out what it stands for: its
// variants, their workloads, and the rules for repeating them. It is pure, so
// `quietbench plan`, the webhook and the planner see the same plan.
package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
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

const (
	maxRepetitions = 1000
	maxTerms       = 256
)

// Context is all that a plan needs besides the Benchmark.
type Context struct {
	Catalog profiles.Catalog
	Kinds   []v1alpha1.WorkloadKind
	Mode    marking.Mode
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
	// Missing names the profiles that the catalog lacks. Such a plan can be shown, but not run.
	Missing  error
	Warnings []string
	// Edition changes with any edit of the Benchmark, its builds, its profiles or its kind.
	Edition string

	mode             marking.Mode
	template, server *template.Template
	serverKind       *workload.Kind
	tunings          map[string]profiles.Tuning
	// terms select the nodes that suit the placement and every profile.
	terms     []corev1.NodeSelectorTerm
	byName    map[string]*matrix.Variant
	revisions sync.Map
	// revision is the part of their revisions that all variants share.
	revision, criteria string
}

// New checks all of a Benchmark but what shows only in some variant's workload; for that, see Sample.
func New(benchmark *v1alpha1.Benchmark, context Context) (*Plan, error) {
	p := &Plan{
		Benchmark: benchmark, mode: context.Mode, byName: map[string]*matrix.Variant{},
		Parser: parse.Options{Parser: benchmark.Spec.Parser, Custom: benchmark.Spec.CustomMetrics},
	}
	spec := benchmark.Spec
	spec.Builds = slices.Concat(spec.Builds, slices.DeleteFunc(slices.Clone(benchmark.Status.Builds), func(build string) bool {
		return slices.Contains(spec.Builds, build)
	}))
	if spec.Placement.Group != "" || spec.Placement.SearchSpace != "" || len(spec.Placement.Settings) > 0 {
		return nil, errors.New("placement: the planner sets group, searchSpace and settings")
	}
	if spec.Placement.Profile != "" {
		if len(spec.Profiles) > 0 {
			return nil, errors.New("set either profiles or placement.profile")
		}
		spec.Profiles = []string{spec.Placement.Profile}
	}
	if len(spec.Builds) == 0 && len(spec.BuildConfigs) > 0 {
		spec.Builds = []string{"not-built-yet"}
		p.Missing = fmt.Errorf("no Build of %s has completed yet", strings.Join(spec.BuildConfigs, " or "))
	}
	err := p.addTunedProfile(&spec)
	if err != nil {
		return nil, err
	}
	if p.Matrix, err = matrix.Expand(&spec); err != nil {
		return nil, err
	}
	for _, variant := range p.Variants {
		p.byName[variant.Name] = variant
	}
	if p.Rule, err = ruleOf(spec.Repetitions); err != nil {
		return nil, fmt.Errorf("repetitions: %w", err)
	}
	if err := cmp.Or(p.Parser.Validate(), checkSchema(benchmark), p.resolveProfiles(&spec, context.Catalog),
		p.resolveSearch(context.Catalog), p.compileTemplates(context.Kinds)); err != nil {
		return nil, err
	}
	p.takeHashes(&spec)
	return p, nil
}

// Metrics are those that each run must report: the one to compare by, and then those that have a limit.
func (p *Plan) Metrics() []v1alpha1.MetricSelector {
	wanted := []v1alpha1.MetricSelector{p.Benchmark.Spec.Metric}
	if p.Search != nil {
		for _, limit := range p.Search.Limits {
			wanted = append(wanted, limit.Metric)
		}
	}
	return wanted
}

// Timeout bounds one trial.
func (p *Plan) Timeout() time.Duration { return p.Benchmark.Spec.Timeout.Or(time.Hour) }

// Trials is how many trials run at least and at most, if none fails, on one node or for each.
func (p *Plan) Trials() (least, most int) {
	perRound := len(p.Variants) + len(p.Scenarios)*int(p.Benchmark.Spec.Warmups)
	if s := p.Search; s != nil {
		searches := len(p.Scenarios) * s.Proposals * (1 + int(p.Benchmark.Spec.Warmups))
		return searches + perRound*p.Rule.Min, searches + perRound*(s.Budget-s.Proposals)/2
	}
	return perRound * p.Rule.Min, perRound * p.Rule.Max
}

// Duration estimates the seconds that Trials take, if the nodes have room for so many groups.
func (p *Plan) Duration(trialTime time.Duration, groups int) (least, most float64, blocksAtOnce int) {
	spec := &p.Benchmark.Spec
	each, width := (trialTime + spec.Pause.Or(0)).Seconds(), min(groups, cmp.Or(int(spec.Parallelism), groups))
	fewest, all := p.Trials()
	if spec.EveryNode {
		// Each node leads a group of its own, through all the trials.
		each *= float64(groups*max(1, int(spec.Placement.Nodes))) / float64(width)
		return each * float64(fewest), each * float64(all), width
	}
	blocksAtOnce = min(width, len(p.Scenarios)*p.Rule.Min)
	least = each * float64(fewest) / float64(blocksAtOnce)
	// Past the minimum, a scenario gets one block at a time.
	return least, least + each*float64(all-fewest)/float64(min(width, len(p.Scenarios))), blocksAtOnce
}

func ruleOf(r v1alpha1.Repetitions) (stopping.Rule, error) {
	if err := r.Err(); err != nil {
		return stopping.Rule{}, err
	}
	rule := stopping.Rule{Min: int(r.Min), Max: int(r.Max)}
	rule.Max = cmp.Or(rule.Max, max(20, rule.Min))
	rule.Min = cmp.Or(rule.Min, min(5, rule.Max))
	if rule.Min < 1 || rule.Max < rule.Min || rule.Max > maxRepetitions {
		return rule, fmt.Errorf("min and max must be in order, from 1 to %d", maxRepetitions)
	}
	digits, isPercent := strings.CutSuffix(cmp.Or(r.Precision, "2%"), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if err != nil || !isPercent || !(percent > 0 && percent <= 100) {
		return rule, fmt.Errorf("precision %q must be a percentage, such as 2%%", r.Precision)
	}
	rule.Precision = percent / 100
	return rule, nil
}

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
			p.Missing = cmp.Or(p.Missing, err)
		} else if err != nil {
			return err
		}
		p.tunings[name] = tuning
		if selector.Covers(tuning.Selector, rules.Selector) {
			continue
		}
		// A block runs all its profiles on the same nodes, so each trial must ask for nodes that suit them all.
		if p.terms = selector.And(p.terms, catalog.Profiles[name].Spec.NodeSelectorTerms); len(p.terms) > maxTerms {
			return fmt.Errorf("the selectors of the placement and the profiles combine to more than %d terms", maxTerms)
		}
		p.Warnings = append(p.Warnings, fmt.Sprintf(
			"TuningProfile %q may fit fewer nodes than the placement asks for, and all profiles are compared on those alone", name))
	}
	return nil
}

func (p *Plan) compileTemplates(kinds []v1alpha1.WorkloadKind) (err error) {
	source := p.Benchmark.Spec.Workload
	if p.Kind, p.template, err = compileTemplate(source.Kind, source.Template, kinds); err != nil {
		return fmt.Errorf("workload.template: %w", err)
	}
	if source.Server == "" {
		return nil
	}
	if len(p.Kind.Spec.PodTemplates) == 0 {
		return fmt.Errorf("workload.server: a %s has no pod template to give the server's address to", p.Kind.GVK.Kind)
	}
	if p.serverKind, p.server, err = compileTemplate("pod", source.Server, nil); err != nil {
		return fmt.Errorf("workload.server: %w", err)
	}
	return nil
}

func compileTemplate(kindName, text string, kinds []v1alpha1.WorkloadKind) (*workload.Kind, *template.Template, error) {
	source, err := workload.Find(kindName, kinds)
	if err != nil {
		return nil, nil, err
	}
	kind, err := workload.Compile(source)
	if err != nil {
		return nil, nil, err
	}
	template, err := template.Compile(text, kind.Shape())
	return kind, template, err
}
