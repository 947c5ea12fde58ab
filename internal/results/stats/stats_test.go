package stats

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func against(baseline float64, values ...float64) []Pair {
	var pairs []Pair
	for _, v := range values {
		pairs = append(pairs, Pair{baseline, v})
	}
	return pairs
}

func near(a, b float64) bool { return a == b || math.Abs(a-b) < 1e-4 }

func TestPairedMatchesHandCalculation(t *testing.T) {
	// The log ratios winsorize to .02 .02 .03 .04 .04, so the standard error is
	// sqrt(.0004/6). With two degrees of freedom, t = .985/sqrt(2*.9925*.0075).
	r := Paired(against(1, math.Exp(.01), math.Exp(.02), math.Exp(.03), math.Exp(.04), math.Exp(.9)), 1)
	half := math.Sqrt(.0004/6) * .985 / math.Sqrt(2*.9925*.0075)
	if !near(r.Estimate, math.Exp(.03)) || !near(r.Low, math.Exp(.03-half)) || !near(r.High, math.Exp(.03+half)) {
		t.Errorf("got %+v, want exp(0.03 ± %v)", r, half)
	}
}

func TestPairedAwkwardValues(t *testing.T) {
	for name, tc := range map[string]struct {
		pairs                     []Pair
		estimate                  float64
		differs, linear, constant bool
	}{
		"two runs":        {pairs: against(100, 200, 200.01), estimate: 2},
		"few constants":   {pairs: against(100, 110, 110, 110), estimate: 1.1, constant: true},
		"constants":       {pairs: against(100, 110, 110, 110, 110, 110), estimate: 1.1, constant: true, differs: true},
		"equal constants": {pairs: against(3, 3, 3, 3, 3, 3), estimate: 1, constant: true},
		"rounded":         {pairs: against(100, 99, 101, 101, 101, 103), estimate: 1.01},
		"all zero":        {pairs: against(0, 0, 0, 0, 0, 0), estimate: 1, linear: true, constant: true},
		"from zero":       {pairs: against(0, 4, 4, 4, 4, 4), estimate: 2, linear: true, constant: true, differs: true},
		"negative":        {pairs: against(-10, -5.1, -5.05, -5, -4.95, -4.9), estimate: 1.5, linear: true, differs: true},
	} {
		r := Paired(tc.pairs, 1)
		sameFlags := r.Linear == tc.linear && r.Constant == tc.constant && r.FromZero == (name == "from zero")
		if !near(r.Estimate, tc.estimate) || r.Differs() != tc.differs || !sameFlags {
			t.Errorf("%s: got %+v, want %+v", name, r, tc)
		}
	}
	if r := Paired(nil, 1); r.Bounded() || r.Differs() {
		t.Errorf("no runs gave %+v", r)
	}
}

func TestPairingCancelsNodesAndSwappingInverts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var plain, scaled, swapped []Pair
		for _, v := range rapid.SliceOfNDistinct(rapid.IntRange(50, 200), 3, 30, rapid.ID).Draw(t, "values") {
			speed, value := rapid.Float64Range(0.5, 2).Draw(t, "speed"), float64(v)
			plain = append(plain, Pair{100, value})
			scaled = append(scaled, Pair{100 * speed, value * speed})
			swapped = append(swapped, Pair{value, 100})
		}
		want := Paired(plain, 1)
		if got := Paired(scaled, 1); !near(got.Low, want.Low) || !near(got.High, want.High) {
			t.Errorf("node speeds moved %+v to %+v", want, got)
		}
		if got := Paired(swapped, 1); !near(got.Low*want.High, 1) {
			t.Errorf("%+v is not the inverse of %+v", got, want)
		}
		if got := Paired(plain, 9); got.High <= want.High {
			t.Errorf("more contenders did not widen %+v: %+v", want, got)
		}
	})
}

func TestUnpaired(t *testing.T) {
	baseline := []float64{98, 99, 100, 101, 102, 100}
	if r := Unpaired(baseline, []float64{108, 109, 110, 111, 112}, 1); !r.Differs() || math.Abs(r.Estimate-1.1) > 0.001 {
		t.Errorf("a 10 %% gain gave %+v", r)
	}
	if r := Unpaired(baseline, []float64{97, 99, 101, 103, 104}, 1); r.Differs() || !r.Bounded() {
		t.Errorf("overlapping runs gave %+v", r)
	}
}

func TestRunsForSettlesAnUnclearResult(t *testing.T) {
	pairs := against(100, 99, 100, 101, 102, 103)
	more, ok := Paired(pairs, 1).RunsFor(1)
	if !ok || more < 5 || more > 30 {
		t.Fatalf("RunsFor = %d, %v", more, ok)
	}
	if r := Paired(slices.Repeat(pairs, 2+more/5), 1); !r.Differs() {
		t.Errorf("%d more runs left %+v", more, r)
	}
	if _, ok := Paired(against(100, 99, 100, 100.001, 101), 1).RunsFor(1); ok {
		t.Error("promised to settle a difference of nothing")
	}
}

func TestMedianAndOutliers(t *testing.T) {
	values := []float64{100, 101, 80, 99, 100.5, 99.5}
	got, want := Median(values), (Summary{99.75, 80, 101})
	if got != want {
		t.Errorf("Median = %v, want %v", got, want)
	}
	if got := Outliers(values); !slices.Equal(got, []bool{false, false, true, false, false, false}) {
		t.Errorf("Outliers = %v", got)
	}
	if got := Outliers([]float64{100, 100, 100, 100.1}); slices.Contains(got, true) {
		t.Errorf("a tiny difference is an outlier: %v", got)
	}
}
