package tuneadvice

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/optimizer"
)

// fails stands for a failed run.
var fails = math.NaN()

func runsOf(values []float64) []optimizer.Run {
	var runs []optimizer.Run
	for _, value := range values {
		runs = append(runs, optimizer.Run{Value: value, Failed: math.IsNaN(value)})
	}
	return runs
}

func TestAdvice(t *testing.T) {
	const (
		proven   = "Better than the defaults: "
		probable = "Probably better than the defaults, but not proven: "
		keep     = "Keep the defaults: "
	)
	steady := []float64{100.1, 100.2, 100.3}
	for _, tc := range []struct {
		name               string
		defaults, tuned    []float64
		improved, minimize bool
		start, says, json  string
	}{
		{"clear gain", steady, []float64{120.1, 120.4, 120.2}, true, false, proven + "+20.0% (+19", "mode=fast  +18.0%  (+10.0% to +25.0%)", `"verdict":"better","pairs":3},"proven":true`},
		{"lower is better", steady, []float64{80.1, 80.4, 80.2}, true, true, proven + "-19.9%", "3 pairs", `"verdict":"better"`},
		{"only the interval shows it", steady, []float64{120.1, 120.4, 120.2}, false, false, proven, "mode=fast", `"best":{},"improved":false`},
		{"noisy gain", steady, []float64{101, 108, 104}, true, false, probable, "about 6 more pairs would prove it", `"promising":true,"morePairs":6`},
		{"only the closing runs favour it", steady, []float64{101, 108, 104}, false, false, "Perhaps better than the defaults, but not proven: ", "--repetitions 18", `"candidate":{"mode":"fast"}`},
		{"only the optimizer favours it", steady, []float64{101, 98, 100}, true, false, probable + "-0.5%", "rests on the tuner's model", `"pairs":3},"effects"`},
		{"unclear loss", steady, []float64{101, 98, 100}, false, false, keep, "best guess: -0.5%", `"verdict":"unclear"`},
		{"worse", steady, []float64{80.1, 80.4, 80.2}, false, false, keep, "-19.9%", `"verdict":"worse"`},
		{"too small to prove", steady, []float64{90, 111.6, 100.2}, false, false, keep, "3 pairs", `"pairs":3},"effects"`},
		{"no pairs", nil, nil, false, false, keep, "no trial was left", `"candidate":{"mode":"fast"},"effects"`},
		{"one pair", steady[:1], []float64{120}, true, false, probable + "+19.9% (no interval)", "at least 2 more pairs", `"low":null`},
		{"two pairs", steady[:2], []float64{120, 121}, true, false, probable, "at least 1 more pair.", `"morePairs":1`},
		{"no spread", []float64{10, 10, 10}, []float64{20, 20, 20}, true, false, probable, "at least 2 more pairs", `"high":null`},
		{"from zero", []float64{0, 0, 0}, []float64{20.1, 20.2, 20.3}, true, false, proven + "up from zero", "3 pairs", `"ratio":null`},
		{"the defaults fail", []float64{fails, fails, fails}, steady, true, false, probable + "no pair", "the defaults failed in 3 of 3 runs", `"ratio":null`},
		{"the candidate fails", steady, []float64{fails, fails, fails}, false, false, keep, "the candidate failed in 3 of 3 runs", `"pairs":0`},
		{"fast when it works", []float64{100.1, 100.2, 100.3, 100, 100}, []float64{120.1, 120.4, 120.2, fails, fails}, false, false, keep, "failed in 2 of 5", `"pairs":3},"effects"`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			guess := optimizer.Candidate{
				Settings: v1alpha1.Settings{"mode": "fast"},
				Effects:  []optimizer.Effect{{Knob: "mode", Value: "fast", Ratio: 1.18, Low: 1.1, High: 1.25}, {Knob: "wild", High: math.Inf(1)}},
			}
			advice := New(optimizer.Outcome{
				Best: v1alpha1.Settings{}, Improved: tc.improved, Guess: guess, Defaults: runsOf(tc.defaults), Candidate: runsOf(tc.tuned),
			}, tc.minimize)
			var text strings.Builder
			if err := advice.WriteText(&text, []string{"./measure"}); err != nil {
				t.Fatal(err)
			}
			if !strings.HasPrefix(text.String(), tc.start) || !strings.Contains(text.String(), tc.says) {
				t.Errorf("want %q and %q in:\n%s", tc.start, tc.says, &text)
			}
			if data, err := json.Marshal(advice); err != nil || !strings.Contains(string(data), tc.json) {
				t.Errorf("want %s in %s: %v", tc.json, data, err)
			}
		})
	}
}
