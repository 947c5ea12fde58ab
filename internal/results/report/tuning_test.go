package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

// search has 30 proposals, of which three fail, and then the closing runs. The first knob gives all the gain.
func search(knobs int, closing []float64) []v1alpha1.Trial {
	names := []string{"pipeline"}
	for i := 1; i < knobs; i++ {
		names = append(names, fmt.Sprintf("sysfs./sys/devices/system/cpu/cpu%d/cpufreq/energy_performance_preference", i))
	}
	values := [][]v1alpha1.Text{
		{"2", "4", "7", "16", "23", "64", "128"},
		{"4096 131072 6291456", "4096 131072 16777216", "4096 262144 33554432"},
		{"0", "1073741824", "2147483648", "3221225472", "4294967296"},
		{"always", "never", markup},
	}
	candidate := v1alpha1.Candidate{
		Matter:  names[:1],
		Limits:  []v1alpha1.Limit{{Metric: v1alpha1.MetricSelector{Name: "latency"}, Max: new(0.005)}},
		Effects: []v1alpha1.KnobEffect{{Knob: names[0], Value: "64", Ratio: 8.5, Low: 4, High: 19}},
	}
	for i, name := range names[1:] {
		effect := v1alpha1.KnobEffect{Knob: name, Value: values[(i+1)%4][0], Ratio: 1.02, Low: 0.9, High: 1.2}
		candidate.Effects = append(candidate.Effects, effect)
	}
	best := v1alpha1.Settings{}
	for _, effect := range candidate.Effects[:min(knobs, 3)] {
		best[effect.Knob] = effect.Value
	}
	trials := resultstest.Closing(best, candidate, closing)
	rng := rand.New(rand.NewPCG(1, 2))
	for block := range 30 {
		level := block % 8
		trial := resultstest.Trials("search", resultstest.Untuned, 100*math.Pow(1.36, float64(level))*(1+0.05*rng.NormFloat64()))[0]
		trial.Spec.Block, trial.Spec.Purpose, trial.Spec.Knobs = int32(block), v1alpha1.PurposeSearch, v1alpha1.Settings{}
		for i, name := range names {
			if i > 0 {
				level = rng.IntN(len(values[i%4]) + 1)
			}
			if level > 0 {
				trial.Spec.Knobs[name] = values[i%4][level-1]
			}
		}
		if block%8 == 7 {
			trial.Status = v1alpha1.TrialStatus{Outcome: v1alpha1.OutcomeFailed, Reason: "WorkloadFailed"}
		}
		trials = append(trials, trial)
	}
	return trials
}

func TestTuningInChromium(t *testing.T) {
	browser := openBrowser(t)
	for name, tc := range map[string]struct {
		trials []v1alpha1.Trial
		texts  []string
	}{
		"one-knob":    {search(1, resultstest.Scaled(8.5, 0.27)), []string{"+750.0%", "max 5 ms", "broken in 6 of 6 runs", "no paired comparison"}},
		"forty-knobs": {search(40, resultstest.Scaled(8.5, 0.01)), []string{"34 more knobs", "may help", "left at its default", "knobs changed"}},
	} {
		file := filepath.Join(t.TempDir(), name+".html")
		lab.Check(t, os.WriteFile(file, render(t, name, tc.trials), 0o644))
		got := view(browser, t, file, "light")
		for _, text := range tc.texts {
			if !strings.Contains(got.Text, text) {
				t.Errorf("%s does not show %q", name, text)
			}
		}
		if got.Crowded != 0 || got.Overflow != 0 || got.Foreign != 0 {
			t.Errorf("%s has %d crowded labels, %d pixels of overflow and %d foreign elements", name, got.Crowded, got.Overflow, got.Foreign)
		}
	}
}

func TestTuningIsDrawn(t *testing.T) {
	wide := search(1, resultstest.Scaled(8.5, 0.27))
	old := resultstest.With(search(1, resultstest.Scaled(8.5, 0.01)), func(t *v1alpha1.Trial) {
		if t.Spec.Candidate != nil {
			t.Spec.Candidate.Effects = nil
		}
	})
	unproven := resultstest.With(search(1, resultstest.Scaled(1.03, 0.01)), func(t *v1alpha1.Trial) {
		if t.Spec.Candidate != nil {
			t.Spec.Candidate.Limits = nil
		}
	})
	for _, tc := range []struct {
		name   string
		trials []v1alpha1.Trial
		text   string
		count  int
	}{
		{"the gain and the effect are cut", wide, `class="cut"`, 2},
		{"nothing is cut", old, `class="cut"`, 0},
		{"failed runs", wide, `class="failure"`, 3},
		{"breaches, by knob and by proposal", wide, `class="dot flagged"`, 2 * 12},
		{"older results", old, "have no estimate", 1},
		{"older results by knob", old, "throughput in the search</span>", 1},
		{"no candidate", wide[12:], "throughput in the search</span>", 1},
		{"unproven", unproven, "set spec.tuning.pairs to", 1},
	} {
		page := string(render(t, "tcp", tc.trials))
		if got := strings.Count(page, tc.text); got != tc.count {
			t.Errorf("%s: the page has %q %d times, want %d", tc.name, tc.text, got, tc.count)
		}
		if strings.Contains(page, "NaN") || strings.Contains(page, "ZgotmplZ") {
			t.Errorf("%s: the page has a broken value", tc.name)
		}
	}
}

func TestLabelsFitAndZeroKeepsItsOwn(t *testing.T) {
	for _, change := range []float64{-0.9, -0.03, 0.002, 0.4, 7.5, 16, 1e5} {
		var labelled []tick
		hasZero := false
		for _, tick := range changeAxis([]float64{change}).fitted(fifthWidth).Ticks {
			if tick.Label != "" {
				labelled = append(labelled, tick)
			}
			hasZero = hasZero || tick.Label == "0"
		}
		if !hasZero || len(labelled) < 2 || labelsTouch(labelled, 1, fifthWidth) {
			t.Errorf("a change of %v has the labels %v", change, labelled)
		}
	}
}

func TestTimesAndSizesAreInOrderOnAKnobsAxis(t *testing.T) {
	for _, values := range [][]v1alpha1.Text{{"5ms", "20ms", "100ms", "1s"}, {"64KiB", "512KiB", "1MiB"}} {
		places := newKnobAxis(values).places
		for i := 1; i < len(values); i++ {
			if places[values[i-1]] >= places[values[i]] {
				t.Errorf("%s is not left of %s in %v", values[i-1], values[i], places)
			}
		}
	}
}
