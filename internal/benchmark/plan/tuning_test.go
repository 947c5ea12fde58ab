package plan

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/pool/profiles"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func tunedPlan(t *testing.T, spec, space string) (*Plan, error) {
	t.Helper()
	benchmark := &v1alpha1.Benchmark{}
	catalog := profiles.NewCatalog()
	catalog.Spaces["s"] = &v1alpha1.SearchSpace{}
	catalog.Profiles["base"] = &v1alpha1.TuningProfile{}
	catalog.Profiles["base"].Spec.Settings = v1alpha1.Settings{"cpu.governor": "performance"}
	if err := yaml.UnmarshalStrict([]byte(spec), &benchmark.Spec); err != nil {
		t.Fatal(err)
	}
	if err := yaml.UnmarshalStrict([]byte(space), catalog.Spaces["s"]); err != nil {
		t.Fatal(err)
	}
	if benchmark.Spec.Workload.Template == "" {
		benchmark.Spec.Workload.Template = "template: {spec: {containers: [{name: c, image: i}]}}"
	}
	p, err := New(benchmark, Inputs{Catalog: catalog})
	if err != nil {
		return nil, err
	}
	return p, p.Sample()
}

func TestTheTunersChoiceReachesThePod(t *testing.T) {
	p, err := tunedPlan(t, `
profiles: [base]
tuning: {searchSpace: s, params: [{name: size, min: 1, max: 1e7, default: 1e6}]}
workload: {template: "template: {spec: {containers: [{name: c, image: i, args: ['--size={{ .size }}']}]}}"}`,
		"spec: {knobs: [{name: sysctl.net.ipv4.tcp_rmem, values: [1 2 3]}]}")
	if err != nil {
		t.Fatal(err)
	}
	knobs := v1alpha1.Settings{"size": "5000000", "sysctl.net.ipv4.tcp_rmem": "1 2 3"}
	for trial, wanted := range map[*v1alpha1.Trial][]string{
		p.Preview(p.Variants[0]): {"--size=1000000"},
		p.NewTrial(p.Variants[1], Slot{Choice: Choice{Knobs: knobs}}): {
			"--size=5000000", `"sysctls":[{"name":"net.ipv4.tcp_rmem","value":"1 2 3"}]`,
			`\"profile\":\"base\"`, `\"searchSpace\":\"s\"`, `\"settings\":{\"sysctl.net.ipv4.tcp_rmem\":\"1 2 3\"}`,
		},
	} {
		object, err := p.Workload(trial, "")
		text, _ := json.Marshal(object)
		for _, want := range wanted {
			if !strings.Contains(string(text), want) {
				t.Errorf("%s is missing from %s: %v", want, text, err)
			}
		}
	}
}

func TestTuningsThatCannotRunAreRefused(t *testing.T) {
	const (
		search = "tuning: {searchSpace: s}\n"
		param  = "{name: a, values: [1, 2], default: 1}"
	)
	for want, c := range map[string]struct{ spec, knobs string }{
		"needs spec.tuning":   {spec: "profiles: [auto-tuned]"},
		"everyNode":           {spec: search + "everyNode: true"},
		"needs a default":     {spec: "tuning: {params: [{name: a, values: [1, 2]}]}"},
		"taken by the matrix": {spec: "matrix: {a: [1]}\ntuning: {params: [" + param + "]}"},
		"none to search":      {spec: "repetitions: 6\ntuning: {trials: 12, params: [" + param + "]}"},
		"to be compared with": {spec: search + "exclude: [{profile: default}]"},
		"allowDangerous":      {spec: search, knobs: "{name: sysctl.kernel.panic, values: [1]}"},
		"would not reach":     {spec: search, knobs: "{name: sysctl.net.core.somaxconn, min: 1, max: 9}"},
		"cancel each other": {
			spec:  search,
			knobs: "{name: sysctl.vm.dirty_ratio, values: [5]}, {name: sysctl.vm.dirty_bytes, values: [8192]}",
		},
	} {
		_, err := tunedPlan(t, c.spec, "spec: {knobs: ["+c.knobs+"]}")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheShippedSearchSpacesSuitAnyPod(t *testing.T) {
	files, _ := filepath.Glob("../../../examples/search-spaces/*.yaml")
	if len(files) < 3 {
		t.Fatalf("found only %v", files)
	}
	for _, file := range files {
		space, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := tunedPlan(t, "tuning: {searchSpace: s}", string(space)); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}
