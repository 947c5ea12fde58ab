package override

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func applied(t *testing.T, o Overrides, spec string) v1alpha1.BenchmarkSpec {
	t.Helper()
	benchmark := &v1alpha1.Benchmark{}
	if err := yaml.UnmarshalStrict([]byte(spec), &benchmark.Spec); err != nil {
		t.Fatal(err)
	}
	if err := o.Apply([]*v1alpha1.Benchmark{benchmark}); err != nil {
		t.Fatal(err)
	}
	return benchmark.Spec
}

func TestReadBuilds(t *testing.T) {
	builds, err := ReadBuilds(strings.NewReader("\ufeff# oldest first\r\n1.10 \r\n\r\npr=app:pr=1\r-O2 -DN=4\nr/app@sha256:ab"))
	want := []Build{{"1.10", "1.10"}, {"pr", "app:pr=1"}, {"-O2 -DN=4", "-O2 -DN=4"}, {"r/app@sha256:ab", "r/app@sha256:ab"}}
	if diff := cmp.Diff(want, builds); err != nil || diff != "" {
		t.Error(err, diff)
	}
	for text, want := range map[string]string{
		"a\n=b":                      "line 2",
		"a\nb\xe9":                   "line 2 is not text in UTF-8",
		"a\na":                       "twice",
		strings.Repeat("a\n", 1001):  "the limit is 1000",
		strings.Repeat("a", 600<<10): "larger than",
	} {
		if _, err := ReadBuilds(strings.NewReader(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}

func TestSetKeepsValuesAsTyped(t *testing.T) {
	for text, want := range map[string]string{
		"v=8, 64,0.5,true":             `[8,64,0.5,true]`,
		"v=1.10,010,1e3,no,null,{{x}}": `["1.10","010","1e3","no","null","{{x}}"]`,
		`v="0,1",""`:                   `["0,1",""]`,
		"v=17,small":                   `["17",{"name":"small","scale":1}]`,
		"v=12345678901234567890":       `["12345678901234567890"]`,
	} {
		param, err := ParseParam(text)
		if err != nil {
			t.Fatal(err)
		}
		spec := applied(t, Overrides{Params: []Param{param}}, `matrix: {v: ["17", {name: small, scale: 1}]}`)
		if got := string(spec.Matrix["v"].Raw); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestReads(t *testing.T) {
	for template, want := range map[string]bool{
		"{{ .build }}":                 true,
		`{{- index . "build" | x }}`:   true,
		"{{ if eq $.build 1 }}{{end}}": true,
		"{{ .builder }}":               false,
		"{{ .tag }} app.build":         false,
	} {
		if got := reads(v1alpha1.Workload{Server: template}, "build"); got != want {
			t.Errorf("%s: got %v", template, got)
		}
	}
}

func TestMetricsDropNoLimitAndKeepTheTunersGoal(t *testing.T) {
	o := Overrides{Metrics: []v1alpha1.ComparedMetric{{MetricSelector: v1alpha1.MetricSelector{Name: "flag"}}}}
	for spec, want := range map[string][]string{
		"{metric: {name: a}, metrics: [{name: b}, {name: c, max: 5ms}]}": {"flag", "c"},
		"{metric: {name: a}, tuning: {searchSpace: s}}":                  {"a", "flag"},
		"{metric: {better: lower}}":                                      {"", "flag"},
		"{tuning: {searchSpace: s}}":                                     {"", "flag"},
	} {
		var got []string
		for _, metric := range results.MetricsOf(new(applied(t, o, spec))) {
			got = append(got, metric.Name)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", spec, diff)
		}
	}
}

func TestAComparisonThatThePlannerDoesNotKnowIsRunToAPrecision(t *testing.T) {
	for own, want := range map[v1alpha1.Repetitions]v1alpha1.Repetitions{
		{}:                {Precision: "2%"},
		{Precision: "1%"}: {Precision: "1%"},
		{Min: 4, Max: 4}:  {Min: 4, Max: 4},
	} {
		spec := v1alpha1.BenchmarkSpec{Repetitions: own}
		Overrides{GateLimit: new(0.03), ComparesOtherwise: true}.setQuestion(&spec)
		if spec.Repetitions != want || spec.GateLimit != "" {
			t.Errorf("%+v became %+v, with the gate at %q", own, spec.Repetitions, spec.GateLimit)
		}
	}
	var spec v1alpha1.BenchmarkSpec
	Overrides{GateLimit: new(0.03)}.setQuestion(&spec)
	if spec.Repetitions.Precision != "" || spec.GateLimit != "3%" {
		t.Errorf("its own comparison has %+v, with the gate at %q", spec.Repetitions, spec.GateLimit)
	}
}
