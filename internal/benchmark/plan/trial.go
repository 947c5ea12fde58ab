package plan

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// hashLength is 65 bits: a million trials collide about once in 70 million Benchmarks.
	hashLength = 13
	// maxPrefixLength leaves room in 63 characters for what JobSet and others append to a workload's name.
	maxPrefixLength = 20
)

func hashOf(parts ...any) string {
	hash := sha256.New()
	utilruntime.Must(json.NewEncoder(hash).Encode(parts))
	return strings.ToLower(base32.StdEncoding.EncodeToString(hash.Sum(nil))[:hashLength])
}

func (p *Plan) takeHashes(spec *v1alpha1.BenchmarkSpec) {
	kind := p.Kind.Spec
	kind.Install = nil
	p.revision = hashOf(spec.Workload, kind, spec.Placement, spec.EveryNode, p.Parser)
	p.criteria = hashOf(p.Timeout(), p.Metrics())
	profiles := map[string]v1alpha1.NodeTuning{}
	for name, tuning := range p.tunings {
		profiles[name] = tuning.NodeTuning
	}
	p.Edition = hashOf(spec, p.revision, profiles)
}

// Revision is a hash of all that decides a variant's numbers, and what they are compared with.
func (p *Plan) Revision(variant *matrix.Variant) string {
	if known, ok := p.revisions.Load(variant); ok {
		return known.(string)
	}
	baseline := variant.Scenario.Variants[0]
	revision := hashOf(p.revision+p.searchInputs(variant), variant.Scenario.Name,
		variant.Params(), p.tunings[variant.Profile()].NodeTuning,
		baseline.Name, baseline.Params(), p.tunings[baseline.Profile()].NodeTuning)
	p.revisions.Store(variant, revision)
	return revision
}

// Current reports whether the Trial ran what the Benchmark and its profiles ask for now,
// and did not fail on a timeout or a metric that has been changed since.
func (p *Plan) Current(trial *v1alpha1.Trial) bool {
	if reason := trial.Status.Reason; trial.Spec.Criteria != p.criteria && (reason == v1alpha1.ReasonTimeout || reason == v1alpha1.ReasonNoMetrics) {
		return false
	}
	variant := p.byName[trial.Spec.Variant]
	return variant != nil && (trial.Spec.Revision == p.trialRevision(variant, false) || p.InSearch(trial))
}

// Slot is a trial's place in the schedule.
type Slot struct {
	Node                     string
	Partners                 []string
	Block, Attempt, Sequence int32
	Purpose                  v1alpha1.Purpose
	// Group is empty for a trial that starts a group of its own.
	Group     string
	NotBefore *metav1.MicroTime
	Choice
}

// NewTrial makes a variant's Trial. Its name follows from its place, so two planners cannot make it twice.
func (p *Plan) NewTrial(variant *matrix.Variant, slot Slot) *v1alpha1.Trial {
	benchmark, revision := p.Benchmark, p.trialRevision(variant, slot.Searching)
	name := namePrefix(benchmark.Name) + "-" + hashOf(benchmark.UID, revision, p.criteria, variant.Name, slot.Node, slot.Block, slot.Purpose, slot.Attempt)
	if slot.Group == "" {
		slot.Group = name
	}
	labels := map[string]string{v1alpha1.LabelBenchmark: benchmark.Name, v1alpha1.LabelHolding: slot.Group, v1alpha1.LabelProfile: LabelValue(variant.Profile())}
	for axis, value := range variant.Values() {
		switch axis {
		case matrix.ProfileAxis:
		case matrix.BuildAxis:
			labels[v1alpha1.LabelBuild] = LabelValue(value.Text())
		default:
			labels[v1alpha1.LabelParamPrefix+axis] = LabelValue(value.Text())
		}
	}
	return p.applyChoice(&v1alpha1.Trial{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: benchmark.Namespace, Name: name, Labels: labels,
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(benchmark, v1alpha1.GroupVersion.WithKind("Benchmark"))},
		},
		Spec: v1alpha1.TrialSpec{
			Benchmark: benchmark.Name, BenchmarkUID: benchmark.UID, Revision: revision, Edition: p.Edition, Criteria: p.criteria,
			Variant: variant.Name, Index: int32(variant.Index),
			Scenario: variant.Scenario.Name, Baseline: variant.Scenario.Variants[0].Name,
			Params: variant.Params(), Profile: variant.Profile(), Build: variant.Build(), Settings: p.tunings[variant.Profile()].Settings,
			Node: slot.Node, Partners: slot.Partners, Block: slot.Block, Attempt: slot.Attempt, Sequence: slot.Sequence, Purpose: slot.Purpose,
			Group: slot.Group, NotBefore: slot.NotBefore,
		},
	}, slot.Choice)
}

// namePrefix is fit to start a Service's name, which some operators derive from the workload's.
func namePrefix(benchmark string) string {
	prefix := strings.ReplaceAll(benchmark, ".", "-")
	if prefix == "" || prefix[0] < 'a' {
		prefix = "b" + prefix
	}
	return strings.TrimRight(prefix[:min(len(prefix), maxPrefixLength)], "-")
}

var notInLabel = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// LabelValue is the text if a label can hold it, and else what a label can hold of it, and a hash.
func LabelValue(text string) string {
	if len(validation.IsValidLabelValue(text)) == 0 {
		return text
	}
	readable := notInLabel.ReplaceAllString(text, "_")
	readable = readable[:min(len(readable), validation.LabelValueMaxLength-hashLength-1)]
	return strings.TrimLeft(readable+"-"+hashOf(text), "._-")
}
