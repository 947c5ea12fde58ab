package parse_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestSuitesHaveNoFurtherMembers(t *testing.T) {
	headlines := map[string]int{
		"google-benchmark_repetitions.txt": 4, "google-benchmark_aggregates-only.txt": 1,
		"google-benchmark_json.txt": 2,
		"criterion_groups.txt":      2, "jmh_modes.txt": 4, "jmh_text-and-json.txt": 1, "pytest-benchmark_groups.txt": 2,
		"hyperfine_exports.txt": 1,
	}
	for _, s := range samples(t) {
		want, ok := headlines[s.name]
		if !ok {
			continue
		}
		for runs := 1; runs <= 2; runs++ {
			_, all, err := parseText(strings.Repeat(s.log, runs), parse.Options{})
			got := slices.DeleteFunc(slices.Clone(all), func(m v1alpha1.Metric) bool { return m.Name != all[0].Name })
			if err != nil || len(got) != runs*want {
				t.Errorf("%d runs of %s gave %v, %v", runs, s.name, got, err)
			}
		}
	}
}

func TestOtherOutputIsNoSuite(t *testing.T) {
	for _, log := range []string{
		`{"level":"info","name":"disk","unit":"ms","value":3}`,
		`{"hits":{"total":{"value":3}}}`,
		`{"db":{"latency":{"value":3,"unit":"ms"}}}`,
		`INFO stats {"db":{"latency":{"value":3}}}`,
		`[{"name":"room","unit":"celsius","value":21}]`,
		`[{"name":"wait","unit":"ms","value":21,"host":"a"}]`,
		`{"Action":"output","Package":"p","Output":"PASS\n"}`,
		"benchmark: 5.1.0 (defaults: timer=time.perf_counter)\n== 3 passed in 0.10s ==",
		"running 1 test\ntest a ... ok\ntest result: ok. 1 passed",
		"| Method | Mean | Variance |",
		"Benchmark 3 10 items",
		"Avg latency: 0.25 seconds",
	} {
		if tool, got, err := parseText(log, parse.Options{}); !errors.Is(err, parse.ErrNoTool) {
			t.Errorf("%s gave %s, %v, %v", log, tool, got, err)
		}
	}
}

func TestDirectionFromTheParsersName(t *testing.T) {
	const log = `[{"name": "Coverage", "unit": "Percent", "value": 81, "range": "2"}]`
	if _, got, err := parseText(log, parse.Options{}); err == nil || !strings.Contains(err.Error(), "customBigger") {
		t.Errorf("no direction gave %v, %v", got, err)
	}
	_, got, err := parseText(log, parse.Options{Parser: "customBiggerIsBetter"})
	if err != nil || got[0].Name != "value" || got[0].Better != v1alpha1.Higher {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestSeparators(t *testing.T) {
	for _, tc := range []struct {
		log, regex, failure string
		want                float64
	}{
		{log: "took 52,871 ns", regex: `([\d,]+) ns`, want: 52871},
		{log: "took 52,871.5 ns", regex: `(\S+) ns`, want: 52871.5},
		{log: "took 52_871 ns", regex: `(\S+) ns`, want: 52871},
		{log: "took 0,871 ns", regex: `(\S+) ns`, want: 0.871},
		{log: "took 1.052,5 ns", regex: `(\S+) ns`, want: 1052.5},
		{log: "took 1052,871 ns\ntook 52,871 ns", regex: `(\S+) ns`, want: 52.871},
		{log: "CPUs 0,1\ntook 52,871 ns", regex: `(\S+) ns`, want: 52871},
		{log: "3,52,871", regex: `^\d+,(\d+),`, want: 52},
		{log: "took 52, then 3", regex: `took (\d+)`, want: 52},
		{log: "took 52.5,3.5", regex: `took ([\d.]+)`, want: 52.5},
		{log: "12,50% done\ntook 52,871 ns", regex: `(\S+) ns`, failure: "may have a decimal comma"},
		{log: "took 52,871 ns", regex: `([\d.]+) ns`, failure: `only "871" of "52,871"`},
		{log: "took 52,871 ns", regex: `took ([\d.]+)`, failure: `only "52" of "52,871"`},
		{log: "took 52,871.5 ns", regex: `took ([\d.]+)`, failure: `only "52" of "52,871.5"`},
		{log: "took 52.871 ns", regex: `(\d+) ns`, failure: `only "871" of "52.871"`},
		{log: "took 1,2,3 ns", regex: `(\S+) ns`, failure: "not a finite number"},
	} {
		custom := []v1alpha1.CustomMetric{{Name: "m", Regex: tc.regex}}
		_, got, err := parseText(tc.log, parse.Options{Custom: custom})
		isRefused := err != nil && tc.failure != "" && strings.Contains(err.Error(), tc.failure)
		isRead := err == nil && tc.failure == "" && got[0].Value == tc.want
		if !isRefused && !isRead {
			t.Errorf("%s in %q gave %v, %v", tc.regex, tc.log, got, err)
		}
	}
}
