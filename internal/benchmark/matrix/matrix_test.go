package matrix

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/results/variant"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// expand lists scenarios separated by " | ", or gives the error.
func expand(t *testing.T, text string) string {
	t.Helper()
	var spec v1alpha1.BenchmarkSpec
	if err := yaml.UnmarshalStrict([]byte(text), &spec); err != nil {
		t.Fatal(err)
	}
	m, err := Expand(&spec)
	if err != nil {
		return err.Error()
	}
	var scenarios []string
	for _, scenario := range m.Scenarios {
		var names []string
		for _, variant := range scenario.Variants {
			names = append(names, variant.Name)
		}
		scenarios = append(scenarios, strings.Join(names, " "))
	}
	return strings.Join(scenarios, " | ")
}

func TestExpand(t *testing.T) {
	for spec, want := range map[string]string{
		`{}`: "default",
		`{matrix: {s: [1, 4]}, profiles: [default, small]}`:                                       "profile=default,s=1 profile=small,s=1 | profile=default,s=4 profile=small,s=4",
		`{matrix: {s: [1, 4]}, builds: [a, b], compare: [s]}`:                                     "build=a,s=1 build=a,s=4 | build=b,s=1 build=b,s=4",
		`matrix: {s: {from: 0.1, to: 0.3, step: 0.1}}`:                                            "s=0.1 | s=0.2 | s=0.3",
		`matrix: {s: {from: 1000, to: 1000000, factor: 10}}`:                                      "s=1000 | s=10000 | s=100000 | s=1000000",
		`matrix: {s: {from: 3, to: 1, step: -2}}`:                                                 "s=3 | s=1",
		`matrix: {s: [1, "1", "", "a,b=c", 1e6]}`:                                                 `s=1 | s="1" | s="" | s="a,b=c" | s=1000000`,
		`matrix: {s: [{name: big, cpu: 8}, {name: big, cpu: 9}, {cpu: 1}]}`:                       `s=big | s={"cpu":9,"name":"big"} | s={cpu:1}`,
		`{matrix: {a: [1, 2], b: [x]}, exclude: [{a: 1}], include: [{a: 3, b: z}, {a: 2, b: x}]}`: "a=2,b=x | a=3,b=z",
		`{matrix: {s: [{cpu: 1, mem: 2}, {cpu: 2, mem: 2}]}, exclude: [{s: {cpu: 1}}]}`:           "s={cpu:2 mem:2}",
		`include: [{a: 1}, {a: 2}]`:                                                               "a=1 | a=2",

		`matrix: {s: []}`:                             "matrix.s: the list has no values",
		`matrix: {s: [1, 1.0]}`:                       "matrix: s lists 1 twice",
		`matrix: {s: [null]}`:                         `matrix.s: a value is missing: write "" for an empty one`,
		`matrix: {profile: [a]}`:                      `matrix: the name "profile" is taken: use spec.profiles`,
		`matrix: {s: {from: 1, to: 5, step: 0}}`:      "matrix.s: the range never gets from 1 to 5",
		`matrix: {s: {from: 1, to: 1e12}}`:            "matrix.s: the matrix has 1e+12 variants or more, and the limit is 250000",
		`{matrix: {s: [1]}, exclude: [{s: 2}]}`:       "exclude[0]: s has no value 2",
		`{matrix: {s: [1]}, exclude: [{s: 1}]}`:       "exclude leaves no variant",
		`{matrix: {s: [1], t: 1}, include: [{s: 2}]}`: "include[0] has no value for t",
		`compare: [speed]`:                            `compare names "speed", which is neither profile, build nor a parameter of the matrix`,
	} {
		if got := expand(t, spec); got != want {
			t.Errorf("%s:\n got %s\nwant %s", spec, got, want)
		}
	}
}

// Results read a variant's values back from its stored name, so no value may be taken for the name's syntax.
func TestANameGivesBackEachAxis(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("ab,=\"\\[]{}: \n")))
	rapid.Check(t, func(t *rapid.T) {
		a, b := text.Draw(t, "a"), text.Draw(t, "b")
		// The two maps have the same name, so one of them is shown as JSON.
		values, err := json.Marshal([]any{a, []string{a, b}, map[string]string{"name": a, "x": b}, map[string]string{"name": a}})
		if err != nil {
			t.Fatal(err)
		}
		m, err := Expand(&v1alpha1.BenchmarkSpec{
			Builds: []string{b},
			Matrix: map[string]apiextensionsv1.JSON{"p": {Raw: values}, "q": {Raw: values}},
		})
		if err != nil {
			t.Fatal(err)
		}
		for _, v := range m.Variants {
			var want variant.Key
			for _, axis := range []string{BuildAxis, "p", "q"} {
				want = append(want, variant.Part{Axis: axis, Value: v.Values()[axis].shown})
			}
			if got := variant.Parse(v.Name); !slices.Equal(got, want) {
				t.Fatalf("%s is read as %q, want %q", v.Name, got, want)
			}
		}
	})
}
