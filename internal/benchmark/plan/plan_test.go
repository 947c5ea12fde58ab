package plan

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/pool/profiles"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func planOf(t *testing.T, spec, profile string) *Plan {
	t.Helper()
	const workload = "workload: {template: 'template: {spec: {containers: [{name: c}]}}'}\nprofiles: [default, p]\n"
	benchmark := &v1alpha1.Benchmark{Spec: *decode[v1alpha1.BenchmarkSpec](t, "%s", workload+spec)}
	benchmark.Name = "9." + strings.Repeat("long-", 12) + "x"
	catalog := profiles.NewCatalog()
	catalog.Profiles["p"] = &v1alpha1.TuningProfile{Spec: *decode[v1alpha1.TuningProfileSpec](t, "%s", profile)}
	p, err := New(benchmark, Inputs{Catalog: catalog})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestNamesAndLabelsAreValidAndDistinctForAnyValue(t *testing.T) {
	long := strings.Repeat("x", 300)
	p := planOf(t, `matrix: {v: ["", " ", "é", "è", "a/b", "a_b", "-", `+long+`1, `+long+`2]}`, "")
	names, labels := map[string]bool{}, map[string]bool{}
	for _, variant := range p.Variants {
		trial := p.Preview(variant)
		label := trial.Labels[v1alpha1.LabelParamPrefix+"v"]
		problems := append(validation.IsDNS1035Label(trial.Name), validation.IsValidLabelValue(label)...)
		if len(problems) > 0 {
			t.Errorf("%s: %v", variant.Name, problems)
		}
		names[trial.Name] = true
		labels[label] = true
	}
	if len(names) != 18 || len(labels) != 9 {
		t.Errorf("%d names and %d labels for 9 values under 2 profiles", len(names), len(labels))
	}
}

// Stored Trials carry these hashes. If a new field or a changed built-in kind moved
// them, an upgrade would outdate every result, and run every Benchmark again.
func TestHashesStayTheSameAcrossReleases(t *testing.T) {
	p := planOf(t, "matrix: {size: [1]}", "settings: {sysctl.vm.swappiness: 1}")
	trial := p.Preview(p.Variants[1])
	got := fmt.Sprint(trial.Name, " ", trial.Spec.Revision, " ", trial.Spec.Criteria, " ", trial.Spec.Edition)
	const want = "b9-long-long-long-lo-s5se3vozxzot4 3o6335gagtrom uci3cxcj7gsga gdok43gmn735y"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnEditedProfileOutdatesOnlyItsOwnTrials(t *testing.T) {
	before := planOf(t, "", "settings: {sysctl.vm.swappiness: 1}")
	after := planOf(t, "repetitions: 9", "settings: {sysctl.vm.swappiness: 2}")
	if !after.Current(before.Preview(before.Variants[0])) || after.Current(before.Preview(before.Variants[1])) {
		t.Error("the baseline must stay current, and the profile's Trial must not")
	}
}

func TestAProfileThatNarrowsThePlacementWarnsAndNarrowsTheBaselineToo(t *testing.T) {
	const nvme = "nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: In, values: [nvme]}]}]"
	const anyDisk = "nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: Exists}]}]"
	if p := planOf(t, "placement: {"+nvme+"}", anyDisk); len(p.Warnings) > 0 {
		t.Errorf("a profile that covers the placement gave %v", p.Warnings)
	}
	p := planOf(t, "", nvme)
	baseline, err := p.Workload(p.Preview(p.Variants[0]), "")
	if err != nil {
		t.Fatal(err)
	}
	if len(p.Warnings) != 1 || !strings.Contains(baseline.GetAnnotations()[v1alpha1.AnnotationPlacement], "nvme") {
		t.Errorf("the warnings are %v, and the baseline is %v", p.Warnings, baseline)
	}
}

func TestAnEditedKindOutdatesTrials(t *testing.T) {
	before := planOf(t, "", "")
	for edit, current := range map[string]bool{
		"logs: {container: other}":         false,
		"overrides: {spec.parallelism: 2}": false,
		"install: {manifests: [new.yaml]}": true,
	} {
		kind := v1alpha1.WorkloadKind{Spec: *before.Kind.Spec.DeepCopy()}
		kind.Name = "job"
		if err := yaml.UnmarshalStrict([]byte(edit), &kind.Spec); err != nil {
			t.Fatal(err)
		}
		after, err := New(before.Benchmark, Inputs{Kinds: []v1alpha1.WorkloadKind{kind}})
		if err != nil || after.Current(before.Preview(before.Variants[0])) != current {
			t.Errorf("after %s, current should be %t (%v)", edit, current, err)
		}
	}
}

func TestDuration(t *testing.T) {
	// Two variants, 5 to 20 times, at 10 s each, on nodes for four groups.
	for spec, want := range map[string]string{
		"":                                       "25 100 4",
		"parallelism: 1\npause: 5s":              "150 600 1",
		"repetitions: 2":                         "20 20 2",
		"everyNode: true":                        "100 400 4",
		"everyNode: true\nplacement: {nodes: 2}": "200 800 4",
	} {
		if got := fmt.Sprint(planOf(t, spec, "").Duration(10*time.Second, 4)); got != want {
			t.Errorf("%q: got %s, want %s", spec, got, want)
		}
	}
}

func TestEachBuiltinKindKeepsItsReleasedRevision(t *testing.T) {
	for kind, want := range map[string]string{
		"pod":                "punq2in5ke2qg",
		"jobset":             "hg6jnsvrzgpyd",
		"mpijob":             "so3ssnurmp7gg",
		"pytorchjob":         "uoex23jpczxad",
		"tfjob":              "zs5hbq4icddqc",
		"xgboostjob":         "k42bxcusvthve",
		"paddlejob":          "bzrpjgvwuz5gz",
		"jaxjob":             "ujf5umcl2j2ch",
		"trainjob":           "ayzr25nfqvurb",
		"benchmark-operator": "oznwa3nthyrce",
	} {
		p, err := New(decode[v1alpha1.Benchmark](t, "spec: {workload: {kind: %s, template: 'a: b'}}", kind), Inputs{})
		if err != nil {
			t.Fatal(err)
		}
		if got := p.Revision(p.Variants[0]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
