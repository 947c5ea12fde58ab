package cpe_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/cli/cpe"
	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/internal/pool/profiles"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func convert(t *testing.T, text string) (cpe.Result, error) {
	t.Helper()
	documents, _, err := manifest.Read(strings.NewReader(text), "in")
	if err != nil {
		t.Fatal(err)
	}
	return cpe.Convert(documents)
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEverythingIsCarriedOverOrNamed(t *testing.T) {
	result, err := convert(t, read(t, "testdata/everything.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, warning := range result.Warnings {
		fmt.Fprintln(&got, "#", warning)
	}
	for _, document := range result.Converted {
		text, err := yaml.JSONToYAML(document.JSON)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&got, "---\n%s", text)
	}
	if diff := cmp.Diff(read(t, "testdata/everything.converted.yaml"), got.String()); diff != "" {
		t.Error(diff)
	}
	if len(result.Others) != 1 || result.Others[0].Name != "not-a-space" {
		t.Errorf("the other documents are %v", result.Others)
	}
}

func TestValuesRenderAsInCPE(t *testing.T) {
	result, err := convert(t, read(t, "testdata/everything.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	var kind v1alpha1.WorkloadKind
	var space v1alpha1.SearchSpace
	var benchmark v1alpha1.Benchmark
	for i, object := range []any{&kind, &space, &benchmark} {
		if err := result.Converted[i].Decode(object); err != nil {
			t.Fatal(err)
		}
	}
	catalog := profiles.NewCatalog()
	catalog.Spaces[space.Name] = &space
	p, err := plan.New(&benchmark, plan.Inputs{Catalog: catalog, Kinds: []v1alpha1.WorkloadKind{kind}})
	if err != nil {
		t.Fatal(err)
	}
	if len(p.Scenarios) != 4 || len(p.Scenarios[3].Variants) != 2 {
		t.Fatalf("%d variants in %d scenarios", len(p.Variants), len(p.Scenarios))
	}
	object, err := p.Workload(p.Preview(p.Scenarios[3].Variants[0]), "")
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]any{"clients": int64(64), "size": "010", "version": 2.5, "policy": "1.10", "verbose": true}
	if diff := cmp.Diff(want, object.Object["spec"]); diff != "" {
		t.Error(diff)
	}
}

func TestTunedProfilesGetTheNamesThatBenchmarksUse(t *testing.T) {
	result, err := convert(t, `
apiVersion: tuned.openshift.io/v1
kind: Tuned
metadata: {name: memory}
spec:
  profile:
  - {name: base, data: "[main]\ninclude=openshift-node\n[sysctl]\nvm.swappiness=5"}
  - {name: huge, data: "[main]\ninclude=base\n[vm]\ntransparent_hugepages=always"}
  recommend:
  - {profile: huge, priority: 10, match: [{label: profile, value: Huge_Pages}, {label: rack}]}
---
`+fmt.Sprintf(benchmarkWith, "iterationSpec: {nodeSelection: {values: [Huge_Pages]}}"))
	if err != nil || len(result.Converted) != 3 {
		t.Fatal(result, err)
	}
	var profile v1alpha1.TuningProfile
	var benchmark v1alpha1.Benchmark
	if err := errors.Join(result.Converted[1].Decode(&profile), result.Converted[2].Decode(&benchmark)); err != nil {
		t.Fatal(err)
	}
	if profile.Name != "huge-pages" || benchmark.Spec.Profiles[0] != profile.Name {
		t.Errorf("the Benchmark asks for %v, and the profile is %s", benchmark.Spec.Profiles, profile.Name)
	}
	if diff := cmp.Diff(v1alpha1.Settings{"sysctl.vm.swappiness": "5", "vm.transparent_hugepages": "always"}, profile.Spec.Settings); diff != "" {
		t.Error(diff)
	}
	if warnings := fmt.Sprint(result.Warnings); !strings.Contains(warnings, "openshift-node") || !strings.Contains(warnings, "rack") {
		t.Errorf("not all that was left out is named: %s", warnings)
	}
}

const (
	benchmarkWith = "{apiVersion: cpe.cogadvisor.io/v1, kind: Benchmark, metadata: {name: b}, spec: {benchmarkSpec: x, %s}}"
	operatorWith  = "{apiVersion: cpe.cogadvisor.io/v1, kind: BenchmarkOperator, metadata: {name: %s}, spec: {%s}}"
	spaceWith     = "{apiVersion: v1, kind: ConfigMap, metadata: {name: s}, data: {%s}}"
)

func TestAValueIsTypedOnlyIfEveryUseIsSafe(t *testing.T) {
	const typed, text = `"v":[[0,1]]`, `"v":[["0","1"]]`
	for template, want := range map[string]string{
		`{{ .v }} {{- index $.v 0 -}} a.v {{ if .vv }}`: typed,
		`{{ if ne (index .v 0) "1" }}`:                  typed,
		`{{ .v }} {{ .v | printf "%s" }}`:               text,
		`{{ index .v 0 | quote }}`:                      typed,
		`{{ if index .v 0 }}`:                           text,
		`{{ if and (eq .w "1") .v }}`:                   text,
		`{{ $x := .v }}`:                                text,
		`{{ range .v }}`:                                text,
		`{{ if index . "v" }}`:                          text,
	} {
		file := fmt.Sprintf(benchmarkWith, "iterationSpec: {iterations: [{name: v, values: ['0;1']}]}")
		result, err := convert(t, strings.Replace(file, "benchmarkSpec: x", "benchmarkSpec: '"+template+"'", 1))
		if err != nil {
			t.Fatal(err)
		}
		if got := string(result.Converted[0].JSON); !strings.Contains(got, want) {
			t.Errorf("%s gave %s, which lacks %s", template, got, want)
		}
	}
}

func TestSmallFiles(t *testing.T) {
	for text, want := range map[string]string{
		fmt.Sprintf(benchmarkWith, "benchmarkOperator: {name: none}"):                                                                        `"workload":{"template":"x"},"repetitions":1}`,
		fmt.Sprintf(benchmarkWith, "iterationSpec: {sequential: true}"):                                                                      `"parallelism":1`,
		fmt.Sprintf(benchmarkWith, "iterationSpec: {nodeSelection: {values: [auto-tuned]}}"):                                                 `"searchSpace":"node-tuning-search-space"`,
		strings.Replace(fmt.Sprintf(benchmarkWith, "iterationSpec: {iterations: [{name: a, values: [2]}]}"), " x,", " '{{ $n := .a }}',", 1): "{{ .a | int }}",
		fmt.Sprintf(benchmarkWith, "parserKey: mine"):                                                                                        `no parser "mine"`,
		fmt.Sprintf(benchmarkWith, "iterationSpec: {iterations: [{name: a, values: ['[1]']}]}"):                                              "stays text",
		fmt.Sprintf(benchmarkWith, "iterationSpec: {iterations: [{name: a}]}"):                                                               `"a" has no values`,
		fmt.Sprintf(benchmarkWith, "iterationSpec: {iterations: [&a {name: a, values: [1]}, *a]}"):                                           "listed twice",
		fmt.Sprintf(benchmarkWith, "repetition: many"):                                                                                       "repetition",
		fmt.Sprintf(operatorWith, "job", "apiVersion: batch/v1, kind: Job"):                                                                  `"name":"cpe-job"`,
		fmt.Sprintf(operatorWith, "m", "apiVersion: kubeflow.org/v1, kind: MPIJob, adaptor: mpi"):                                            "spec.mpiReplicaSpecs.*.template",
		fmt.Sprintf(operatorWith, "m", "kind: Job"):                                                                                          "spec.apiVersion",
		fmt.Sprintf(spaceWith, "sysctl.float: 'vm.x=0,1'"):                                                                                   "0.01",
		fmt.Sprintf(spaceWith, "sysctl.int: 'vm.x=0,1.5'"):                                                                                   `"1.5" is not of type int`,
		fmt.Sprintf(spaceWith, "sysctl.int: 'vm.x=1'"):                                                                                       "name=min,max",
		fmt.Sprintf(spaceWith, "sysctl.set: 'net.ipv4.tcp_sack=0,1'"):                                                                        "hostNetwork",
		fmt.Sprintf(spaceWith, "sysctl.set: 'kernel.modprobe=a,b'"):                                                                          "none of its knobs",
		"{apiVersion: cpe.cogadvisor.io/v2, kind: Benchmark, metadata: {name: b}, spec: {x: false}}":                                         "are known",
	} {
		result, err := convert(t, text)
		got := fmt.Sprint(result.Warnings, err)
		for _, document := range result.Converted {
			got += string(document.JSON)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s\ngave %s\nwhich lacks %s", text, got, want)
		}
	}
}
