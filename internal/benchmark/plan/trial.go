package plan

import (
	"cmp"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// hashLength is 65 bits: a million trials collide about once in 70 million Benchmarks.
	hashLength = 13
	// maxPrefixLength leaves enough of 63 characters for what JobSet and others append to a workload's name.
	maxPrefixLength = 20
)

// Slot says which of a variant's trials is meant. Its fields are those of the same names in a TrialSpec.
type Slot struct {
	Node                     string
	Partners                 []string
	Block, Attempt, Sequence int32
	Blocks                   int32
	Purpose                  v1alpha1.Purpose
	Check                    v1alpha1.Check
	// Baseline is empty for the scenario's first variant.
	Baseline string
	// Group is empty for a trial that starts a group of its own.
	Group      string
	SetupHold  string
	AvoidNodes []string
	NotBefore  *metav1.MicroTime
	Choice
}

// NewTrial makes a variant's Trial. Its name follows from the slot, so two planners cannot make it twice.
func (p *Plan) NewTrial(variant *matrix.Variant, slot Slot) *v1alpha1.Trial {
	benchmark := p.Benchmark
	revision := p.trialRevision(variant, slot.Searching)
	hash := hashOf(benchmark.UID, revision, p.criteria, variant.Name, slot.Node, slot.Block, slot.Purpose, slot.Attempt)
	if slot.Check.Stage != "" {
		hash = hashOf(hash, slot.Check)
	}
	name := namePrefix(benchmark.Name) + "-" + hash
	group := cmp.Or(slot.Group, name)
	owner := metav1.NewControllerRef(benchmark, v1alpha1.GroupVersion.WithKind("Benchmark"))
	trial := &v1alpha1.Trial{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       benchmark.Namespace,
			Name:            name,
			Labels:          p.trialLabels(variant, group),
			OwnerReferences: []metav1.OwnerReference{*owner},
		},
		Spec: v1alpha1.TrialSpec{
			Benchmark:    benchmark.Name,
			BenchmarkUID: benchmark.UID,
			Revision:     revision,
			Edition:      p.Edition,
			Criteria:     p.criteria,
			Variant:      variant.Name,
			Index:        int32(variant.Index),
			Scenario:     variant.Scenario.Name,
			Baseline:     cmp.Or(slot.Baseline, variant.Scenario.Variants[0].Name),
			Params:       variant.Params(),
			Profile:      variant.Profile(),
			Build:        variant.Build(),
			Check:        slot.Check,
			Settings:     p.tunings[variant.Profile()].Settings,
			Node:         slot.Node,
			Partners:     slot.Partners,
			Block:        slot.Block,
			Blocks:       slot.Blocks,
			Attempt:      slot.Attempt,
			Sequence:     slot.Sequence,
			Purpose:      slot.Purpose,
			Group:        group,
			SetupHold:    slot.SetupHold,
			AvoidNodes:   slot.AvoidNodes,
			NotBefore:    slot.NotBefore,
		},
	}
	if IsTuned(variant) {
		p.applyChoice(trial, slot.Choice)
	}
	return trial
}

func (p *Plan) trialLabels(variant *matrix.Variant, group string) map[string]string {
	labels := map[string]string{
		v1alpha1.LabelBenchmark: p.Benchmark.Name,
		v1alpha1.LabelHolding:   group,
		v1alpha1.LabelProfile:   LabelValue(variant.Profile()),
	}
	for axis, value := range variant.Values() {
		switch axis {
		case matrix.ProfileAxis:
			// It is set above, also for a Benchmark that has no such axis.
		case matrix.BuildAxis:
			labels[v1alpha1.LabelBuild] = LabelValue(value.Text())
		default:
			labels[v1alpha1.LabelParamPrefix+axis] = LabelValue(value.Text())
		}
	}
	return labels
}

// namePrefix returns a valid start for a Service's name, because some operators derive one from the workload's.
func namePrefix(benchmark string) string {
	prefix := strings.ReplaceAll(benchmark, ".", "-")
	if prefix == "" || prefix[0] < 'a' {
		prefix = "b" + prefix
	}
	return strings.TrimRight(prefix[:min(len(prefix), maxPrefixLength)], "-")
}

var notInLabel = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// LabelValue returns the text if it is a valid label value, and otherwise its valid part followed by a hash.
func LabelValue(text string) string {
	if len(validation.IsValidLabelValue(text)) == 0 {
		return text
	}
	readable := notInLabel.ReplaceAllString(text, "_")
	readable = readable[:min(len(readable), validation.LabelValueMaxLength-hashLength-1)]
	return strings.TrimLeft(readable+"-"+hashOf(text), "._-")
}
