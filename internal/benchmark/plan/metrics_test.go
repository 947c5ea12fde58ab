package plan

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestLimitsChangeNoTrial(t *testing.T) {
	const tuning = "tuning: {params: [{name: size, values: [1, 2], default: 1}]}\n"
	before := planOf(t, tuning+"metrics: [{name: rate, failIfWorse: 3%}, {name: p99}]", "")
	after := planOf(t, tuning+"metrics: [{name: rate, min: 5}, {name: p99, max: 5ms}]", "")
	for i, variant := range before.Variants {
		was, is := before.Preview(variant), after.Preview(after.Variants[i])
		if !equality.Semantic.DeepEqual(was, is) {
			t.Errorf("%+v became %+v", was.Spec, is.Spec)
		}
	}
}

func TestTheFirstOfMetricsIsTheHeadline(t *testing.T) {
	const tuning = "tuning: {params: [{name: size, values: [1, 2], default: 1}]}\n"
	single := planOf(t, tuning+"metric: {name: rate}", "")
	listed := planOf(t, tuning+"metrics: [{name: rate}, {name: p99}]", "")
	swapped := planOf(t, tuning+"metrics: [{name: p99}, {name: rate}]", "")
	search := single.NewTrial(single.Variants[2], Slot{Choice: Choice{Searching: true}})
	if !listed.Current(search) || swapped.Current(search) {
		t.Errorf("a search for rate counts: %v with rate first, %v with p99 first",
			listed.Current(search), swapped.Current(search))
	}
}

func TestOneOddRunDoesNotChangeTheObjective(t *testing.T) {
	var trials []*v1alpha1.Trial
	for _, run := range []string{"none duration", "none duration", "time real", "fio iops", "fio iops"} {
		parser, name, _ := strings.Cut(run, " ")
		trials = append(trials, decode[v1alpha1.Trial](t, "status: {parser: %s, metrics: [{name: %s}]}", parser, name))
	}
	if got := planOf(t, "", "").Objective(trials).Name; got != "iops" {
		t.Errorf("the objective is %q", got)
	}
}

func TestInvalidLimitsAndTimesAreNamed(t *testing.T) {
	for spec, want := range map[string]string{
		"metrics: [{name: a}, {name: b, max: fast}]": "metrics[1]: max: ",
		"metrics: [{min: 2s, max: 5ms}]":             "metrics[0]: min 2s is above max 5ms",
		"metrics: [{failIfWorse: '3'}]":              "metrics[0]: failIfWorse is",
		"metrics: [{better: up}]":                    "metrics[0].better must be",
		"deadline: 0s":                               `deadline "0s" is not a length of time`,
		"ttlAfterFinished: 1d":                       `ttlAfterFinished "1d" is not a length of time`,
	} {
		_, err := New(decode[v1alpha1.Benchmark](t, "spec: {%s}", spec), Inputs{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", spec, err, want)
		}
	}
}
