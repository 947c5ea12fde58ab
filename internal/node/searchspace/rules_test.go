package searchspace

import (
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const exampleKnobs = `
- {name: threads, min: 1, max: 64, default: 8}
- {name: heap, min: 0.1, max: 4, step: 0.1, default: 0.2}
- {name: compression, values: [0, 1, auto], default: 0}
- {name: cache, values: [true, false], default: false}
- {name: buffer, values: [1Mi, 64Ki], default: 64Ki}
- {name: timeout, min: 1ms, max: 1s, step: 111ms, default: 1ms}
- {name: region, values: [1, 2], when: 'knobs.pause > 10'}
- {name: pause, values: [10, 50], default: 50, when: 'knobs.gc == "g1"'}
- {name: gc, values: [g1, zgc]}
- {name: sysctl.vm.dirty_ratio, values: [10, 40]}
- {name: sysctl.vm.min_free_kbytes, values: [1024, 2048], default: 1024}
`

func parseYAML(t testing.TB, text string) ([]Knob, error) {
	t.Helper()
	var specs []v1alpha1.Knob
	if err := yaml.UnmarshalStrict([]byte(text), &specs); err != nil {
		t.Fatal(err)
	}
	return Parse(specs)
}

func mustParse(t testing.TB, text string) []Knob {
	t.Helper()
	knobs, err := parseYAML(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return knobs
}

// levelsOf reads settings such as "a=1 b=2".
func levelsOf(t testing.TB, knobs []Knob, settings string) []int {
	t.Helper()
	levels := defaultLevels(knobs)
	for pair := range strings.FieldsSeq(settings) {
		name, value, _ := strings.Cut(pair, "=")
		j := slices.IndexFunc(knobs, func(k Knob) bool { return k.Name == name })
		levels[j] = slices.IndexFunc(knobs[j].Levels, func(l Level) bool { return string(l.Value) == value })
		if levels[j] < 0 {
			t.Fatalf("%s is no level", pair)
		}
	}
	return levels
}

func TestConstraints(t *testing.T) {
	knobs := mustParse(t, exampleKnobs)
	for _, c := range []struct{ constraint, allowed, refused string }{
		{`knobs.threads * 2 <= 64`, "threads=32", "threads=33"},
		{`knobs.heap * knobs.threads < 24.5`, "heap=3", "heap=3.1"},
		{`knobs.heap + 0.1 <= 0.3`, "heap=0.2", "heap=0.3"},
		{`knobs.threads / 2 < 4.5 && knobs.threads % 2 == 0`, "threads=6", "threads=7"},
		{`knobs.threads in [8, 16] && -knobs.threads < -1`, "threads=16", "threads=4"},
		{`max(knobs.threads, 10) < pow(2, 4)`, "threads=15", "threads=16"},
		{`knobs.compression != 1 || knobs.cache == true`, "compression=1 cache=true", "compression=1"},
		{`knobs.compression in [0, "auto"]`, "compression=auto", "compression=1"},
		{`knobs.buffer * knobs.threads <= 1.5MiB`, "threads=24", "threads=25"},
		{`knobs.timeout * 2 < 0.5s`, "timeout=223ms", "timeout=334ms"},
		{`knobs.timeout in [1ms, 1s]`, "timeout=1000ms", "timeout=334ms"},
		{`8 / (knobs.threads - 1) > 0`, "threads=2", "threads=1"},
		{`knobs["sysctl.vm.dirty_ratio"] < 20`, "threads=1", "sysctl.vm.dirty_ratio=40"},
		{`knobs["sysctl.vm.dirty_ratio"] > knobs.threads`, "sysctl.vm.dirty_ratio=10", "threads=1"},
		{`!has(knobs["sysctl.vm.dirty_ratio"]) || knobs.threads > 4`, "threads=1", "threads=1 sysctl.vm.dirty_ratio=10"},
		{`knobs.pause == 50`, "pause=10 gc=zgc", "pause=10 gc=g1"},
	} {
		rules, err := NewRules(knobs, []string{c.constraint})
		if err != nil {
			t.Error(err)
			continue
		}
		if _, allowed := rules.Settle(levelsOf(t, knobs, c.allowed)); !allowed {
			t.Errorf("%s refuses %s", c.constraint, c.allowed)
		}
		if _, allowed := rules.Settle(levelsOf(t, knobs, c.refused)); allowed {
			t.Errorf("%s allows %s", c.constraint, c.refused)
		}
	}
}

func TestAKnobThatDoesNotApplyKeepsItsDefault(t *testing.T) {
	knobs := mustParse(t, exampleKnobs)
	rules, err := NewRules(knobs, nil)
	if err != nil {
		t.Fatal(err)
	}
	for given, want := range map[string]string{
		"gc=g1 pause=10 region=2":  "gc=g1 pause=10",
		"gc=zgc pause=10 region=2": "gc=zgc region=2",
		"pause=10":                 "",
	} {
		levels := levelsOf(t, knobs, given)
		settled, allowed := rules.Settle(levels)
		if !allowed || !slices.Equal(settled, levelsOf(t, knobs, want)) {
			t.Errorf("%s gives %v and %v, want %s", given, settled, allowed, want)
		}
		if !slices.Equal(levels, levelsOf(t, knobs, given)) {
			t.Errorf("%s was modified", given)
		}
	}
}

func TestBadConstraints(t *testing.T) {
	knobs := mustParse(t, exampleKnobs)
	for constraint, want := range map[string]string{
		`knobs.thread > 1`:                         `no knob is named "thread": the knobs are ["threads" "heap"`,
		`has(knobs.thread)`:                        `no knob is named "thread"`,
		`knobs.sysctl.vm.dirty_ratio > 1`:          `like knobs["sysctl.vm.dirty_ratio"]`,
		`threads > 1`:                              `'threads' is unknown`,
		`metrics.latency > 1`:                      `is unknown`,
		`knobs.threads`:                            "must give true or false, and gives a number",
		`knobs.gc > 1`:                             "gc is text",
		`knobs.gc == "g2"`:                         `"g2" is not one of the values of gc`,
		`knobs.timeout < 5`:                        "timeout is a time",
		`knobs.threads < 5ms`:                      "threads is a number",
		`knobs.threads < 5m`:                       "Syntax error",
		`knobs["sysctl.vm.min_free_kbytes"] < 2Mi`: "is a bare number of KiB",
		`knobs.threads = 1`:                        "Syntax error",
		``:                                         "Syntax error",
		`[1].all(x, x > 0)`:                        "is unknown",
		`knobs.threads > 8`:                        "the defaults break it",
		`1 / (knobs.threads - 8) > 0`:              "with the defaults, it divides by zero",
		strings.Repeat("true && ", 70) + "true":    "longer than 512",
	} {
		if _, err := NewRules(knobs, []string{constraint}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", constraint, err, want)
		}
	}
}

func TestBadRules(t *testing.T) {
	for want, c := range map[string]struct {
		knobs       string
		constraints []string
	}{
		"cycle: a reads b reads a": {knobs: `[{name: a, values: [1], when: knobs.b > 0}, ` +
			`{name: b, values: [1], when: has(knobs.a)}]`},
		"cycle: a reads a":                      {knobs: `[{name: a, values: [1], when: knobs.a > 0}]`},
		"knob \"a\": when `1`":                  {knobs: `[{name: a, values: [1], when: "1"}]`},
		"64K is ambiguous":                      {`[{name: a, values: [1Ki, 64Ki]}]`, []string{"knobs.a <= 64K"}},
		"`knobs.a <= 0x1B`: the defaults break": {`[{name: a, min: 1, max: 99, default: 28}]`, []string{"knobs.a <= 0x1B"}},
		"leave nothing to try":                  {`[{name: a, min: 1, max: 9, default: 1}]`, []string{"knobs.a < 2"}},
		"at most 32 constraints":                {`[{name: a, values: [1]}]`, slices.Repeat([]string{"true"}, 33)},
	} {
		if _, err := NewRules(mustParse(t, c.knobs), c.constraints); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkSettle(b *testing.B) {
	knobs := mustParse(b, exampleKnobs)
	rules, err := NewRules(knobs, []string{"knobs.threads * 2 <= 64", "knobs.heap * knobs.threads < 24.5"})
	if err != nil {
		b.Fatal(err)
	}
	levels := levelsOf(b, knobs, "gc=g1 pause=10 region=2")
	for b.Loop() {
		rules.Settle(levels)
	}
}
