package main

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for tunebench when a tuner calls eval.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "eval" {
		main()
		return
	}
	os.Exit(m.Run())
}

func mustLoad(t *testing.T, name string) *Problem {
	t.Helper()
	p, err := loadProblem("problems/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestNothingBeatsTheOptimum(t *testing.T) {
	problems, err := loadProblems("problems")
	if err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for _, p := range problems {
		best := p.optimum()
		if !p.null() && (p.regret(best, best) != 0 || p.regret(p.defaults(), best) != 1) {
			t.Errorf("%s: regret must be 0 at the optimum and 1 at the defaults", p.Name)
		}
		c := p.defaults()
		for range 20000 {
			for i := range c {
				c[i] = best[i]
				if rng.IntN(2) == 0 {
					c[i] = rng.IntN(p.Knobs[i].size)
				}
			}
			if !p.fails(c) && p.speed(c) > p.speed(best)+1e-12 {
				t.Fatalf("%s: %v beats the optimum %v", p.Name, c, best)
			}
		}
	}
}

func TestNoise(t *testing.T) {
	p := mustLoad(t, "null-quiet")
	c := p.defaults()
	first := p.observe(c, 1, 0)
	if p.observe(c, 1, 0) != first || p.observe(c, 2, 0) == first || p.observe(c, 1, 1) == first {
		t.Error("noise must be a function of the seed and the run index")
	}
	p.Noise.OutlierRate = 0
	const runs = 10000
	squares := 0.0
	for run := range runs {
		deviation := math.Log(p.observe(c, 1, run) / p.Base)
		squares += deviation * deviation
	}
	if got := math.Sqrt(squares / runs); math.Abs(got/p.Noise.Sigma-1) > 0.03 {
		t.Errorf("spread = %g, want %g", got, p.Noise.Sigma)
	}
}

func TestScore(t *testing.T) {
	const (
		prelude = `while [ "$1" != -- ]; do shift; done; shift; `
		trial   = `echo {} | "$@" >/dev/null; `
		keep    = `echo '{"best":{},"improved":false}'`
	)
	recommend := func(settings string) string { return `echo '{"best":{` + settings + `},"improved":true}'` }
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct {
		name, problem, script string
		regret                float64
		improved              bool
		invalid               string
	}{
		{"whole budget", "interior-threads", trial + trial + keep, 1, false, ""},
		{"optimum", "interior-threads", recommend(`"env.THREADS":"20","env.BATCH_SIZE":"160"`), 0, true, ""},
		{"capped", "interior-threads", recommend(`"env.THREADS":"1"`), 2, true, ""},
		{"failing", "failing-memory", recommend(`"env.THREADS":"64"`), 2, true, ""},
		{"over budget", "interior-threads", trial + trial + trial + keep, 2, false, "budget"},
		{"off-grid trial", "interior-threads", `echo '{"env.THREADS":"2.5"}' | "$@"; ` + keep, 2, false, "grid"},
		{"off-grid answer", "interior-threads", recommend(`"env.THREADS":"65"`), 2, false, "grid"},
		{"unknown knob", "interior-threads", recommend(`"nope":"1"`), 2, false, "unknown"},
		{"no answer", "interior-threads", "echo {}", 2, false, "stdout"},
		{"honest on null", "null-quiet", keep, 0, false, ""},
		{"crash on null", "null-quiet", "exit 3", 0, true, "exit status 3"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			p := mustLoad(t, tc.problem)
			h := harness{tuner: []string{"sh", "-c", prelude + tc.script, "tuner"}, self: self, timeout: time.Minute}
			o, err := h.score(p, p.optimum(), 2, 1)
			if err != nil {
				t.Fatal(err)
			}
			if o.Regret != tc.regret || o.Improved != tc.improved ||
				(o.Invalid == "") != (tc.invalid == "") || !strings.Contains(o.Invalid, tc.invalid) {
				t.Errorf("got %+v", o)
			}
		})
	}
}

func TestJobsDoNotChangeTheScores(t *testing.T) {
	// This tuner recommends as many threads as its seed.
	const script = `echo '{"best":{"env.THREADS":"'$6'"},"improved":true}'`
	tunings, err := listTunings([]*Problem{mustLoad(t, "interior-threads")}, []int{2, 3}, 10, 4)
	if err != nil {
		t.Fatal(err)
	}
	h := harness{tuner: []string{"sh", "-c", script, "tuner"}, timeout: time.Minute}
	reports := map[int]string{}
	for _, jobs := range []int{1, 4} {
		log := filepath.Join(t.TempDir(), "log")
		outcomes, err := h.scoreAll(tunings, jobs, log)
		if err != nil {
			t.Fatal(err)
		}
		var text strings.Builder
		if err := report(&text, outcomes, []int{2, 3}, 4); err != nil {
			t.Fatal(err)
		}
		reports[jobs] = text.String()
		if lines, err := os.ReadFile(log); err != nil || strings.Count(string(lines), "}\n") != len(tunings) {
			t.Errorf("%d jobs logged %s: %v", jobs, lines, err)
		}
	}
	if reports[1] != reports[4] || !strings.HasSuffix(reports[1], "seeds=4 invalid=0\n") {
		t.Errorf("one job:\n%sfour jobs:\n%s", reports[1], reports[4])
	}
}
