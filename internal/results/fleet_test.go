package results_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

type nodeLimits = v1alpha1.ComparedMetric

// initials has the first letter of each node's verdict, in the order of the nodes' names.
func initials(fleet *results.Fleet) string {
	nodes := slices.SortedFunc(slices.Values(fleet.Nodes), func(a, b results.FleetNode) int { return strings.Compare(a.Name, b.Name) })
	var letters string
	for _, node := range nodes {
		letters += string(node.Verdict[0])
	}
	return letters
}

// changeOn changes the runs that were pinned to some nodes.
func changeOn(trials []v1alpha1.Trial, change func(*v1alpha1.Trial), nodes ...string) []v1alpha1.Trial {
	return resultstest.With(trials, func(trial *v1alpha1.Trial) {
		if slices.Contains(nodes, trial.Spec.Node) {
			change(trial)
		}
	})
}

func TestFleetVerdicts(t *testing.T) {
	alone, paired := resultstest.OnEveryNode, resultstest.InPairs
	margin := nodeLimits{FailIfWorse: "10%"}
	smaller := func(trial *v1alpha1.Trial) { trial.Status.Nodes[0].InstanceType = "small" }
	erratic := func(trial *v1alpha1.Trial) {
		trial.Status.Metrics[0].Value *= []float64{0.5, 0.8, 1.3}[trial.Spec.Block]
	}
	disturbed := func(trial *v1alpha1.Trial) { trial.Status.Outcome = v1alpha1.OutcomeDisturbed }
	for name, c := range map[string]struct {
		trials  []v1alpha1.Trial
		limits  nodeLimits
		leftOut []string
		want    string
		gate    results.GateStatus
		says    string
	}{
		"all alike":               {trials: alone(5, 100, 101, 99, 100), limits: margin, want: "PPPP"},
		"slow, without any limit": {trials: alone(3, 100, 75, 99, 100), want: "PFPP", gate: results.GateWorse, says: "worse than its like nodes by more than 10.0%"},
		"slow, within the margin": {trials: alone(5, 100, 75, 99, 100), limits: nodeLimits{FailIfWorse: "30%"}, want: "PPPP"},
		"fast":                    {trials: alone(5, 100, 150, 99, 100), limits: margin, want: "PPPP"},
		"lower is better": {
			trials: alone(5, 100, 150, 70, 100, 101), limits: nodeLimits{MetricSelector: v1alpha1.MetricSelector{Better: v1alpha1.Lower}},
			want: "PFPPP", gate: results.GateWorse,
		},
		"all below the minimum":        {trials: alone(3, 100, 100, 100), limits: nodeLimits{Min: "200"}, want: "FFF", gate: results.GateWorse, says: "below the minimum of 200 bit/s"},
		"one above the maximum":        {trials: alone(3, 100, 105, 100), limits: nodeLimits{Max: "103"}, want: "PFP", gate: results.GateWorse},
		"a limit in another unit":      {trials: alone(3, 100, 100, 100), limits: nodeLimits{Max: "5ms"}, want: "EEE", gate: results.GateBroken},
		"runs fail":                    {trials: alone(3, 100, 0, 100, 100), want: "PEPP", gate: results.GateBroken, says: "3 of 3 runs failed"},
		"all runs fail":                {trials: alone(3, 0, 0), want: "EE", gate: results.GateBroken},
		"a failure hides no slow node": {trials: alone(3, 100, 0, 100, 70, 100), want: "PEPFP", gate: results.GateWorse},
		"left out": {
			trials: alone(3, 100, 100, 100), leftOut: []string{"node-3"}, limits: nodeLimits{Min: "1"},
			want: "PPPU", gate: results.GateUnclear, says: "cannot run the workload",
		},
		"disturbed":                                      {trials: changeOn(alone(3, 100, 100, 100, 100), disturbed, "node-0"), limits: nodeLimits{Min: "1"}, want: "UPPP", gate: results.GateUnclear, says: "disturbed"},
		"two nodes cannot be compared":                   {trials: alone(5, 100, 50), limits: margin, want: "UU", gate: results.GateUnclear, says: "too few like nodes"},
		"doubt fails nothing without a limit":            {trials: alone(5, 100, 50), want: "UU", says: "too few like nodes"},
		"two nodes keep a minimum":                       {trials: alone(5, 100, 50), limits: nodeLimits{Min: "10"}, want: "PP", says: "only the absolute limits are checked"},
		"one run is no comparison":                       {trials: alone(1, 100, 100, 100), limits: margin, want: "UUU", gate: results.GateUnclear, says: "too few runs"},
		"a minimum does not pass a node that looks slow": {trials: alone(1, 100, 50, 100), limits: nodeLimits{Min: "10"}, want: "PUP", gate: results.GateUnclear},
		"erratic": {trials: changeOn(alone(3, 100, 100, 100, 100, 100), erratic, "node-2"), limits: margin, want: "PPUPP", gate: results.GateUnclear, says: "cannot tell"},
		"other hardware is compared with its like": {
			trials: changeOn(alone(5, 100, 100, 100, 50, 50, 35), smaller, "node-3", "node-4", "node-5"), limits: margin,
			want: "PPPPPF", gate: results.GateWorse,
		},
		"one slow end":              {trials: paired(3, 100, 100, 100, 40, 100, 100, 100, 100), limits: margin, want: "PPPFPPPP", gate: results.GateWorse},
		"one end below the minimum": {trials: paired(3, 100, 100, 95, 100), limits: nodeLimits{Min: "97"}, want: "PPFP", gate: results.GateWorse},
		"two slow ends":             {trials: paired(5, 100, 40, 100, 60, 100, 100, 100, 100), limits: margin, want: "PFPFPPPP", gate: results.GateWorse},
		"one broken end":            {trials: paired(3, 100, 0, 100, 100, 100), limits: margin, want: "PEPPP", gate: results.GateBroken},
		"between two slow ends": {
			trials: paired(1, 100, 40, 100, 40, 100, 100, 100, 100), limits: nodeLimits{Min: "90"},
			want: "PFUFPPPP", gate: results.GateWorse, says: "only with partners that are at fault",
		},
		"a lone pair shares the blame": {trials: paired(3, 100, 40), limits: nodeLimits{Min: "90"}, want: "FF", gate: results.GateWorse, says: "the fault may be with its partners"},
	} {
		t.Run(name, func(t *testing.T) {
			doc := resultstest.Limited("fleet", c.trials, c.limits).WithLeftOut(c.leftOut)
			fleet := doc.Fleet()
			reasons := strings.Join(fleet.Reasons(), "\n")
			if got := initials(fleet); got != c.want || !strings.Contains(reasons, c.says) {
				t.Errorf("got %s, want %s and %q in:\n%s", got, c.want, c.says, reasons)
			}
			if status, reason := doc.Gate(); status != c.gate {
				t.Errorf("the gate gives %d, want %d: %s", status, c.gate, reason)
			}
		})
	}
}

func TestASlowEndDoesNotLowerItsPartnersMedians(t *testing.T) {
	for _, node := range results.FromTrials("net", resultstest.InPairs(1, 100, 40, 100, 100, 100)).Fleet().Nodes {
		want := 100.0
		if node.Name == "node-1" {
			want = 40
		}
		if got := *node.Results[0].Median; math.Abs(got-want) > 1 {
			t.Errorf("the median of %s is %v, want %v", node.Name, got, want)
		}
	}
}

func TestNoiseAloneSeldomFailsAFleet(t *testing.T) {
	const fleets = 200
	random := rand.New(rand.NewPCG(1, 2))
	failed := 0
	for range fleets {
		trials := resultstest.With(resultstest.OnEveryNode(3, slices.Repeat([]float64{100}, 30)...), func(trial *v1alpha1.Trial) {
			trial.Status.Metrics[0].Value *= math.Exp(0.15 * random.NormFloat64())
		})
		if len(results.FromTrials("noisy", trials).Fleet().NodesWith(results.NodeFail)) > 0 {
			failed++
		}
	}
	if failed > fleets/20 {
		t.Errorf("a node fails in %d of %d fleets of equal nodes", failed, fleets)
	}
}

func TestVariantsOfAFleetAreStillGated(t *testing.T) {
	build := func(name string, speed float64) []v1alpha1.Trial {
		return resultstest.With(resultstest.OnEveryNode(3, speed, speed, speed), func(trial *v1alpha1.Trial) {
			trial.Name += name
			trial.Spec.Variant, trial.Spec.Baseline = name, "old"
		})
	}
	doc := resultstest.Limited("fleet", slices.Concat(build("old", 100), build("new", 90)), nodeLimits{FailIfWorse: "3%"})
	status, reason := doc.Gate()
	if status != results.GateWorse || !strings.Contains(reason, "new is worse than old") || initials(doc.Fleet()) != "PPP" {
		t.Errorf("the nodes are %s, and the gate %s: %s", initials(doc.Fleet()), status, reason)
	}
}

func TestJoinedFleetsKeepTheirOwnLimits(t *testing.T) {
	cpu := resultstest.Limited("cpu", resultstest.OnEveryNode(3, 10, 10, 10, 10), nodeLimits{Min: "5"})
	disk := resultstest.Limited("disk", resultstest.OnEveryNode(3, 100, 95, 100), nodeLimits{Min: "97"})
	fleet := results.Combine([]*results.Document{cpu, disk}).Fleet()
	got := fmt.Sprint(fleet.Tests[0].Name, " ", fleet.Tests[1].Name, " ", initials(fleet), " ", fleet.Notes())
	if want := "cpu disk PFPP [disk has not run on: node-3]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	status, reason := results.JoinFleets([]*results.Document{cpu, results.New("net", nil, nil)}).Gate()
	if status != results.GateBroken || !strings.Contains(reason, "net has run on no node") {
		t.Errorf("with a Benchmark that has no runs, the gate %s: %s", status, reason)
	}
}
