package main

import (
	"encoding/json"
	"slices"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
)

const plannedBenchmark = `
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: tcp}
spec:
  matrix: {streams: [1, 1000000], version: [1.10]}
  profiles: [default, small-buffers]
  workload:
    template: |
      template:
        spec:
          containers:
          - {name: client, image: iperf3, args: [-P, "{{ .streams }}"]}
`

func TestPlanPrintsEachVariantsObject(t *testing.T) {
	var variants []struct {
		Name, Profile string
		Params        struct{ Streams int }
		Object        batchv1.Job
	}
	stdout := resultCase{"plan --offline -o json -f -", 0, "-:6: YAML reads 1.10 as 1.1"}.check(t, plannedBenchmark)
	if err := json.Unmarshal([]byte(stdout), &variants); err != nil || len(variants) != 4 {
		t.Fatalf("%v: %s", err, stdout)
	}
	last := variants[3]
	if last.Name != "profile=small-buffers,streams=1000000,version=1.1" || last.Profile != "small-buffers" || last.Params.Streams != 1000000 ||
		!slices.Equal(last.Object.Spec.Template.Spec.Containers[0].Args, []string{"-P", "1000000"}) || *last.Object.Spec.BackoffLimit != 0 {
		t.Errorf("the last variant is %+v", last)
	}
}

func TestPlanNamesWhatIsWrong(t *testing.T) {
	resultCase{"plan --offline -f -", 0, "4 variants in 2 scenarios, 20 to 80 trials"}.check(t, plannedBenchmark)
	resultCase{"plan --offline -f -", 1, `unknown field "spec.repetition"`}.check(t, plannedBenchmark+"  repetition: 3")
	resultCase{"plan --offline -f -", 1, `line 5: a JobSpec has no field "paralelism"`}.check(t, plannedBenchmark+"      paralelism: 2")
	resultCase{"plan --offline --trial-time 3m -f -", 0, "1 block at a time, that takes about 60 min to 4.0 h"}.check(t, plannedBenchmark)
	for spec, want := range map[string]string{
		"  warmups: -3":          "warmups must not be negative",
		"  retries: 11":          "retries must be at most 10",
		"  metric: {better: up}": "metric.better must be higher or lower",
		"  builds: [1.10, 2]":    "spec.builds takes text, and YAML reads a number there: put it in quotes",
		"      parallelism: {{ if eq .t 3 }}many{{ end }}1\n  tuning: {params: [{name: t, min: 1, max: 3, default: 2}]}": `"many1" is not`,
	} {
		resultCase{"plan --offline -f -", 1, want}.check(t, plannedBenchmark+spec)
	}
	resultCase{"plan --offline", 1, "say what to run"}.check(t, "")
}
