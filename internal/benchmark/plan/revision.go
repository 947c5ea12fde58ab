package plan

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"slices"
	"strings"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// hashOf hashes the JSON of its arguments. Stored Trials carry these hashes, so no caller's arguments may change.
func hashOf(parts ...any) string {
	hash := sha256.New()
	utilruntime.Must(json.NewEncoder(hash).Encode(parts))
	return strings.ToLower(base32.StdEncoding.EncodeToString(hash.Sum(nil))[:hashLength])
}

func (p *Plan) computeHashes(spec *v1alpha1.BenchmarkSpec) {
	p.revision = hashOf(spec.Workload, p.Kind.HashedSpec(), spec.Placement, spec.EveryNode, p.Parser)
	// Trials of a Benchmark that has neither keep their revision.
	if data := dataInputs(spec.Inputs); len(data) > 0 || spec.RunID != "" {
		p.revision = hashOf(p.revision, data, spec.RunID)
	}
	if spec.AllowThrottling {
		p.revision = hashOf(p.revision, "allowThrottling")
	}
	p.criteria = hashOf(p.Timeout(), p.RequiredMetrics())
	tunings := map[string]v1alpha1.NodeTuning{}
	for name, tuning := range p.tunings {
		tunings[name] = tuning.NodeTuning
	}
	p.Edition = hashOf(withoutLimits(*spec), p.revision, tunings)
}

// Revision returns a hash of all that affects a variant's numbers, and those of its baseline.
func (p *Plan) Revision(variant *matrix.Variant) string {
	if known, ok := p.revisions.Load(variant); ok {
		return known.(string)
	}
	baseline := p.baselineOf(variant)
	revision := hashOf(p.revision+p.searchInputs(variant)+p.buildInputs(variant), variant.Scenario.Name,
		variant.Params(), p.tunings[variant.Profile()].NodeTuning,
		baseline.Name, baseline.Params(), p.tunings[baseline.Profile()].NodeTuning)
	p.revisions.Store(variant, revision)
	return revision
}

// baselineOf is the variant itself where each check has a baseline of its own.
func (p *Plan) baselineOf(variant *matrix.Variant) *matrix.Variant {
	if p.ChecksBuilds() {
		return variant
	}
	return variant.Scenario.Variants[0]
}

// Current reports whether the Trial ran what the Benchmark and its profiles ask for now,
// and did not fail on a timeout or a metric that has been changed since.
func (p *Plan) Current(trial *v1alpha1.Trial) bool {
	reason := trial.Status.Reason
	failedOnCriteria := reason == v1alpha1.ReasonTimeout || reason == v1alpha1.ReasonNoMetrics
	if failedOnCriteria && trial.Spec.Criteria != p.criteria {
		return false
	}
	if hasCheck := trial.Spec.Check.Stage != ""; hasCheck != p.ChecksBuilds() {
		return false
	}
	variant := p.byName[trial.Spec.Variant]
	return variant != nil && (trial.Spec.Revision == p.trialRevision(variant, false) || p.InSearch(trial))
}

// InSearch reports whether a current Trial belongs to a search, and not to a block of the comparison.
func (p *Plan) InSearch(trial *v1alpha1.Trial) bool {
	variant := p.byName[trial.Spec.Variant]
	return variant != nil && IsTuned(variant) && trial.Spec.Revision == p.searchRevision(variant)
}

// searchRevision leaves out the budget, so that a larger one continues the search.
func (p *Plan) searchRevision(variant *matrix.Variant) string { return p.Revision(variant) + "-search" }

// candidateRevision has the budget, so that a larger one gets a new candidate.
func (p *Plan) candidateRevision(variant *matrix.Variant) string {
	return p.Revision(variant) + "-" + hashOf(p.Search.Budget, p.Search.Duration)
}

func (p *Plan) trialRevision(variant *matrix.Variant, searching bool) string {
	switch {
	case !IsTuned(variant):
		return p.Revision(variant)
	case searching:
		return p.searchRevision(variant)
	}
	return p.candidateRevision(variant)
}

// dataInputs leaves out profiles, search spaces and kinds, whose content is in the revisions that it affects.
func dataInputs(inputs []v1alpha1.Input) []v1alpha1.Input {
	return slices.DeleteFunc(slices.Clone(inputs), func(input v1alpha1.Input) bool {
		return input.Kind != "ConfigMap" && input.Kind != "Secret"
	})
}

// buildInputs is what buildValues adds to a variant's revision.
func (p *Plan) buildInputs(variant *matrix.Variant) string {
	own, baseline := p.buildValues[variant.Build()], p.buildValues[p.baselineOf(variant).Build()]
	if own == "" && baseline == "" {
		return ""
	}
	return hashOf(own, baseline)
}

// searchInputs is what tuning adds to a variant's revision.
func (p *Plan) searchInputs(variant *matrix.Variant) string {
	if p.Search == nil {
		return ""
	}
	s := p.Search
	var inputs string
	switch {
	case IsTuned(variant):
		inputs = hashOf(s.Knobs, s.Limits, s.space.Exceptions, p.Headline(), p.Benchmark.Spec.Seed)
	case len(s.Params) > 0:
		inputs = hashOf(s.paramValues(nil))
	}
	// Trials of a Benchmark that has none of these keep their revision.
	if IsTuned(variant) && (len(s.AllConstraints) > 0 || s.StartFrom != nil) {
		inputs = hashOf(inputs, s.AllConstraints, s.StartFrom)
	}
	if s.Goal != nil {
		// Each run's goal is computed once, with these.
		inputs = hashOf(inputs, s.Goal, s.defaults)
	}
	return inputs
}
