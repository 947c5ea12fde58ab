package nexttrial

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// simulation stands in for the cluster: each step, every unfinished trial takes a minute and ends.
type simulation struct {
	Input
	maxHold time.Duration
	holds   map[string]v1alpha1.HoldReference
	// setOutcome may change a trial's status, which starts as a success with the value 100.
	setOutcome func(*v1alpha1.Trial)
	peak       int
	names      []string
}

func planOf(t testing.TB, spec string) *plan.Plan {
	t.Helper()
	benchmark := &v1alpha1.Benchmark{ObjectMeta: metav1.ObjectMeta{Name: "b"}}
	if err := yaml.UnmarshalStrict([]byte("workload: {template: 'a: b'}\n"+spec), &benchmark.Spec); err != nil {
		t.Fatal(err)
	}
	p, err := plan.New(benchmark, plan.Inputs{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func newSimulation(t testing.TB, spec string) *simulation {
	t.Helper()
	return &simulation{Input: Input{Plan: planOf(t, spec), FreeGroups: 3, Now: time.Unix(0, 0)}, maxHold: 24 * time.Hour, holds: map[string]v1alpha1.HoldReference{}, setOutcome: func(*v1alpha1.Trial) {}}
}

// edit keeps the Trials that stay current. The names of the others stay taken.
func (w *simulation) edit(t *testing.T, spec string) {
	t.Helper()
	w.Plan = planOf(t, spec)
	w.Trials = slices.DeleteFunc(w.Trials, func(trial *v1alpha1.Trial) bool {
		delete(trial.Labels, v1alpha1.LabelHolding)
		return !w.Plan.Current(trial)
	})
}

func (w *simulation) run(t testing.TB) Decision {
	t.Helper()
	for range 1000 {
		d := Next(w.Input)
		if d.Done {
			return d
		}
		if d.History != nil {
			w.replan(t, func(b *v1alpha1.Benchmark) { b.Status.History = d.History })
		}
		for _, trial := range w.Trials {
			delete(trial.Labels, v1alpha1.LabelHolding)
		}
		w.peak = max(w.peak, len(d.Create))
		start := metav1.NewMicroTime(w.Now)
		w.Now = w.Now.Add(time.Minute)
		for _, trial := range d.Create {
			if slices.Contains(w.names, trial.Name) {
				t.Fatalf("%s is made twice", trial.Name)
			}
			if _, held := w.holds[trial.Spec.Group]; !held {
				w.holds[trial.Spec.Group] = v1alpha1.HoldReference{ID: trial.Spec.Group, Expires: metav1.NewTime(start.Add(w.maxHold))}
			}
			trial.Status = v1alpha1.TrialStatus{
				Outcome: v1alpha1.OutcomeSucceeded, StartTime: &start, EndTime: new(metav1.NewMicroTime(w.Now)),
				Hold: w.holds[trial.Spec.Group], Metrics: []v1alpha1.Metric{{Value: 100}},
			}
			w.setOutcome(trial)
			w.Trials, w.names = append(w.Trials, trial), append(w.names, trial.Name)
		}
	}
	t.Fatal("the schedule never ends")
	return Decision{}
}

// paired counts each contender's runs that have a baseline under the same hold.
func (w *simulation) paired() map[string]int {
	pairs := map[string]int{}
	for _, trial := range w.Trials {
		if gaveNumber(trial) && trial.Spec.Variant != trial.Spec.Baseline && slices.ContainsFunc(w.Trials, func(base *v1alpha1.Trial) bool {
			return gaveNumber(base) && base.Spec.Variant == trial.Spec.Baseline && base.Status.Hold.ID == trial.Status.Hold.ID
		}) {
			pairs[trial.Spec.Variant]++
		}
	}
	return pairs
}

func TestBlocksAreShuffledTheSameWayEachTime(t *testing.T) {
	orders := func(seed int) []string {
		w := newSimulation(t, fmt.Sprintf("builds: [a, b, c, d]\nrepetitions: 6\nseed: %d", seed))
		w.run(t)
		blocks := make([]string, 6)
		for _, trial := range w.Trials {
			blocks[trial.Spec.Block] += trial.Spec.Build
		}
		return blocks
	}
	first := orders(1)
	if !slices.Equal(first, orders(1)) || slices.Equal(first, orders(2)) || len(slices.Compact(slices.Sorted(slices.Values(first)))) < 3 {
		t.Errorf("seed 1 gives %v and then %v, and seed 2 gives %v", first, orders(1), orders(2))
	}
}

func TestRepetitionsStopOnPrecision(t *testing.T) {
	for spread, want := range map[float64]int{0.001: 10, 30: 24} {
		w := newSimulation(t, "builds: [a, b]\nrepetitions: {min: 5, max: 12, precision: 2%}")
		w.setOutcome = func(trial *v1alpha1.Trial) {
			trial.Status.Metrics[0].Value += spread * float64(len(w.Trials)*len(w.Trials)%7)
		}
		if d := w.run(t); len(w.Trials) != want || int(d.Counts.Expected) != want {
			t.Errorf("with a spread of %v, %d trials ran and %d were expected, want %d", spread, len(w.Trials), d.Counts.Expected, want)
		}
	}
}

func TestParallelism(t *testing.T) {
	for spec, want := range map[string]int{"": 3, "parallelism: 2": 2, "parallelism: 1": 1} {
		w := newSimulation(t, "repetitions: 9\n"+spec)
		w.run(t)
		if w.peak != want {
			t.Errorf("%q: %d blocks ran at once on three nodes, want %d", spec, w.peak, want)
		}
	}
}

func TestABlockTooLongForAHoldIsSplit(t *testing.T) {
	w := newSimulation(t, "builds: [a, b, c, d, e, f, g, h, i]\nrepetitions: 3")
	w.maxHold = 5 * time.Minute
	w.setOutcome = func(trial *v1alpha1.Trial) {
		if trial.Status.EndTime.After(trial.Status.Hold.Expires.Time) {
			t.Fatalf("%s outlasted its hold", trial.Spec.Variant)
		}
	}
	w.run(t)
	if got := fmt.Sprint(w.paired()); strings.Count(got, ":3") != 8 || len(w.Trials) >= 2*27 {
		t.Errorf("%d trials gave the pairs %s", len(w.Trials), got)
	}
}

func TestHoldsTooShortForAPairDoNotLoop(t *testing.T) {
	w := newSimulation(t, "builds: [a, b]\nrepetitions: 4\nwarmups: 1")
	w.maxHold = 90 * time.Second
	w.run(t)
	if len(w.paired()) > 0 {
		t.Errorf("runs under different holds were paired: %v", w.paired())
	}
}

func TestABlockThatLosesItsNodeRunsTheBaselineAgain(t *testing.T) {
	w := newSimulation(t, "builds: [a, b, c]\nrepetitions: 4")
	w.setOutcome = func(trial *v1alpha1.Trial) {
		if trial.Spec.Sequence == 2 {
			trial.Status.Outcome, trial.Status.Reason = v1alpha1.OutcomeDisturbed, v1alpha1.ReasonNodeLost
		}
	}
	if d := w.run(t); fmt.Sprint(w.paired()) != "map[build=b:4 build=c:4]" || d.Failure != "" {
		t.Errorf("the pairs are %v; %s", w.paired(), d.Failure)
	}
}

func TestRetriesAndRerunsAreBounded(t *testing.T) {
	for _, c := range []struct {
		outcome v1alpha1.Outcome
		reason  string
		want    int
		// others is the most runs of the variant that works. It runs again under each new hold.
		others int
	}{
		{v1alpha1.OutcomeFailed, v1alpha1.ReasonWorkloadFailed, 3, 1},
		{v1alpha1.OutcomeFailed, v1alpha1.ReasonSettingFailed, 1, 1},
		{v1alpha1.OutcomeDisturbed, v1alpha1.ReasonInterrupted, 4, 1},
		{v1alpha1.OutcomeDisturbed, v1alpha1.ReasonNoise, 4, 4},
	} {
		for _, broken := range []string{"a", "b"} {
			w := newSimulation(t, "builds: [a, b]\nrepetitions: 1\nretries: 2\nstopAfterFailures: 0")
			w.setOutcome = func(trial *v1alpha1.Trial) {
				if trial.Spec.Build == broken {
					trial.Status.Outcome, trial.Status.Reason = c.outcome, c.reason
				}
			}
			d := w.run(t)
			attempts := int(d.Counts.Failed + d.Counts.Disturbed)
			others := int(d.Counts.Succeeded)
			if attempts != c.want || others < 1 || others > c.others || d.Reason != v1alpha1.ReasonMissingResults {
				t.Errorf("%s of %s: %d trials, and the reason %q", c.reason, broken, len(w.Trials), d.Reason)
			}
		}
	}
}

func TestEachNewBuildGetsItsBaseline(t *testing.T) {
	w := newSimulation(t, "")
	for pr := range 20 {
		w.edit(t, fmt.Sprintf("builds: [main, pr-%d]\nrepetitions: 2", pr))
		w.setOutcome = func(trial *v1alpha1.Trial) {
			if pr == 3 && trial.Spec.Build == "main" {
				trial.Status.Outcome = v1alpha1.OutcomeFailed
			}
		}
		before := len(w.names)
		w.run(t)
		if pairs := w.paired()[fmt.Sprint("build=pr-", pr)]; len(w.names)-before != 4 || (pairs != 2 && pr != 3) {
			t.Fatalf("pr-%d got %d pairs from %d trials, want 2 from 4", pr, pairs, len(w.names)-before)
		}
	}
}

func TestAnEditLiftsAnEarlyStop(t *testing.T) {
	for _, c := range []struct {
		reason, edit string
		// cured is true if the edit makes the first build work.
		cured             bool
		succeeded, failed int32
	}{
		{v1alpha1.ReasonNoMetrics, "builds: [a]\nmetric: {name: rate}", true, 5, 0},
		{v1alpha1.ReasonTimeout, "builds: [a]\ntimeout: 2h", true, 5, 0},
		{v1alpha1.ReasonWorkloadFailed, "builds: [a]\nretries: 1", true, 5, 3},
		{v1alpha1.ReasonWorkloadFailed, "builds: [a]\nretries: 9", false, 0, 6},
		{v1alpha1.ReasonWorkloadFailed, "builds: [a, b]", false, 5, 8},
	} {
		for seed := range 20 {
			common := fmt.Sprintf("repetitions: 5\nseed: %d\n", seed)
			w, broken := newSimulation(t, common+"builds: [a]"), true
			w.setOutcome = func(trial *v1alpha1.Trial) {
				if broken && trial.Spec.Build == "a" {
					trial.Status.Outcome, trial.Status.Reason = v1alpha1.OutcomeFailed, c.reason
				}
			}
			if d := w.run(t); d.Reason != v1alpha1.ReasonStoppedEarly {
				t.Fatalf("it ended with %+v", d)
			}
			w.edit(t, common+c.edit)
			broken = !c.cured
			if got := w.run(t).Counts; got.Succeeded != c.succeeded || got.Failed != c.failed {
				t.Fatalf("%+v, seed %d: got %+v", c, seed, got)
			}
		}
	}
}

func TestSuspendWithdrawsTheTrialsThatWait(t *testing.T) {
	w := newSimulation(t, "")
	w.Trials = Next(w.Input).Create
	w.Trials[0].Status.StartTime = new(metav1.NewMicroTime(w.Now))
	w.edit(t, "suspend: true")
	if d := Next(w.Input); !slices.Equal(d.Withdraw, w.Trials[1:]) || len(d.Create) > 0 || d.Counts.Active != 1 || d.Counts.Expected != 5 {
		t.Errorf("with one of three trials running, the decision is %+v", d)
	}
}

func TestATrialThatFitsNoNodeLetsOthersPass(t *testing.T) {
	w := newSimulation(t, "matrix: {memory: [1Ti, 1Gi]}")
	w.FreeGroups = 1
	w.Trials = Next(w.Input).Create
	if d := Next(w.Input); len(d.Create) > 0 {
		t.Fatalf("%d trials pass one that only waits", len(d.Create))
	}
	w.Trials[0].Status.Reason = v1alpha1.ReasonNoSuitableNode
	if d := Next(w.Input); len(d.Create) != 1 || d.Create[0].Spec.Variant != "memory=1Gi" {
		t.Errorf("the decision is %+v", d)
	}
}

func TestPartnersShareAPoolAndAreReplaced(t *testing.T) {
	pinned := func(trials []*v1alpha1.Trial) (groups []string) {
		for _, trial := range trials {
			groups = append(groups, trial.Spec.Node+strings.Join(trial.Spec.Partners, ""))
		}
		return groups
	}
	w := newSimulation(t, "everyNode: true\nplacement: {nodes: 2}\nrepetitions: 1\nbuilds: [x, z]")
	w.Pools = [][]string{{"a", "c", "e"}, {"b", "d"}}
	w.Trials = Next(w.Input).Create
	if got := fmt.Sprint(pinned(w.Trials)); got != "[ac bd]" {
		t.Fatalf("the pairs are %s", got)
	}
	// While c dies, b's block goes on beside a new node.
	w.Pools = [][]string{{"a", "e"}, {"b", "b2", "d"}}
	w.Trials[1].Status.Outcome = v1alpha1.OutcomeSucceeded
	if d := Next(w.Input); fmt.Sprint(pinned(d.Withdraw), pinned(d.Create)) != "[ac] [bd ae]" {
		t.Errorf("%v are withdrawn, and %v made", pinned(d.Withdraw), pinned(d.Create))
	}
}
