package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

func TestPlanner(t *testing.T) {
	archive := t.TempDir()
	s := start(t, lab.Options{}, stack.Options{
		Webhooks:     true,
		PlannerFlags: []string{"--archive", "file://" + archive},
	})
	cases(t, s, map[string]func(stack.T){
		"blocks keep their node, and an edit runs only what is new":  testBlocksAndEdits,
		"failures end a trial with a reason and no number":           testFailures,
		"a Benchmark whose first trials all fail stops":              testEarlyStop,
		"a trial that cannot start says why, and fails":              testBlockedTrials,
		"a pod that the kubelet cannot set up says why":              testFailedMount,
		"a pod that is refused or lacks a claim says why, and fails": testRefusedPods,
		"applying a Benchmark gives the API server's warnings":       testDryRunWarnings,
		"deleting a Benchmark frees its nodes":                       testDelete,
		"suspend, pause, warm-ups and parallelism":                   testPacing,
		"an indexed Job and a bare pod run":                          testBuiltInKinds,
		"everyNode runs on each node":                                testEveryNode,
		"what a deleted Trial left is not in the way":                testLeftoverWorkload,
		"a fleet that is too small for a while waits":                testEveryNodeOutage,
		"a client starts after its server, on another node":          testServer,
		"a disturbed trial is kept and run again":                    testDisturbed,
		"a block whose node goes away starts again":                  testNodeLoss,
		"an archive that is down delays the clean-up":                func(s stack.T) { testArchive(s, archive) },
		"the webhook refuses what cannot run":                        testBenchmarkWebhook,
		"an author needs the right to create the workload":           testAuthorRights,
		"a custom kind waits for its CRD, and its pods are marked":   testCustomKind,
		"a group follows its client's volume to another zone":        testZonalVolume,
		"an empty pool gets a pod that asks for it":                  testEmptyPool,
		"a queued workload waits, and says so":                       testQueue,
		"each completed Build adds a build":                          testBuilds,
		"a cancelled Benchmark keeps its results, and can go on":     testCancelAndResume,
		"a setup runs once in each block":                            testSetup,
		"run follows, detaches and comes back":                       testRun,
	})
}

// rated makes a Benchmark on a new pool, whose metric is the number after "rate" in its script.
func rated(s stack.T, name string, nodes int, script, spec string) *v1alpha1.Benchmark {
	s.Helper()
	const format = "placement: {%s}\ncustomMetrics: [{name: rate, regex: 'rate (\\d+)'}]\n%s"
	benchmark := s.Benchmark(name, fmt.Sprintf(format, s.AddPool(name, nodes), spec))
	benchmark.Spec.Workload.Template = stack.Script(script)
	return benchmark
}

func testBlocksAndEdits(s stack.T) {
	benchmark := rated(s, "edits", 2, "echo rate {{ .size }}",
		"matrix: {size: [10, 20]}\ncompare: [size]\nrepetitions: 2")
	s.Create(benchmark)
	trials := s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	holds := map[int32]string{}
	for _, trial := range trials {
		size := trial.Labels[v1alpha1.LabelParamPrefix+"size"]
		if got := fmt.Sprint(trial.Status.Metrics[0].Value); got != size || trial.Status.Nodes[0].Noise != nil {
			s.Errorf("%s has the value %s and the noise %v, with no agent",
				trial.Spec.Variant, got, trial.Status.Nodes[0].Noise)
		}
		if first, seen := holds[trial.Spec.Block]; seen && first != trial.Status.Hold.ID {
			s.Errorf("block %d ran under two holds", trial.Spec.Block)
		}
		holds[trial.Spec.Block] = trial.Status.Hold.ID
	}
	if benchmark.Status.Progress != "4/4" || len(trials) != 4 {
		s.Errorf("progress is %s with %d Trials", benchmark.Status.Progress, len(trials))
	}

	s.Patch(benchmark, "spec: {matrix: {size: [10, 20, 30]}}")
	trials = s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	want(s, "after a new value", variants(trials[4:]), "size=10", "size=10", "size=30", "size=30")

	edit := fmt.Sprintf("spec: {matrix: {size: [10]}, workload: {template: %q}}", stack.Script("echo rate 7"))
	s.Patch(benchmark, edit)
	trials = s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	for _, trial := range trials {
		superseded := trial.Labels[v1alpha1.LabelSuperseded] != ""
		if superseded == (trial.Status.Metrics[0].Value == 7) {
			s.Errorf("a Trial with the value %v has superseded=%v", trial.Status.Metrics[0].Value, superseded)
		}
	}

	s.Remove(&trials[9])
	s.Eventually(func() error {
		again := s.Trials(benchmark)
		ranAgain := len(again) == 10 && again[9].UID != trials[9].UID && again[9].Status.Outcome != ""
		if !ranAgain {
			return fmt.Errorf("the deleted Trial has not run again: there are %d", len(again))
		}
		return nil
	})
	s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	s.AwaitNoWorkloads(benchmark)
	s.AwaitFree("edits")
	s.Must(s.Client.Delete(s.Context(), benchmark, client.PropagationPolicy(metav1.DeletePropagationOrphan)))
	awaitGone(s, benchmark)
	contains(s, s.Output("", "results", "edits"), "size=10  2 ")

	namesake := s.Benchmark("edits", "")
	namesake.Spec = benchmark.Spec
	s.Create(namesake)
	s.AwaitFinished(namesake, v1alpha1.BenchmarkSucceeded)
	contains(s, s.Output("", "results", "edits"), "size=10  2 ")
}

func variants(trials []v1alpha1.Trial) []string {
	var names []string
	for _, trial := range trials {
		names = append(names, trial.Spec.Variant)
	}
	slices.Sort(names)
	return names
}

func want(s stack.T, what string, got []string, wanted ...string) {
	s.Helper()
	if !slices.Equal(got, wanted) {
		s.Errorf("%s: got %q, want %q", what, got, wanted)
	}
}

// awaitRunning returns the first trial that is on a node.
func awaitRunning(s stack.T, benchmark *v1alpha1.Benchmark) (running v1alpha1.Trial) {
	s.Helper()
	s.Eventually(func() error {
		for _, running = range s.Trials(benchmark) {
			if running.Status.Phase == v1alpha1.TrialRunning {
				return nil
			}
		}
		return fmt.Errorf("no trial of %s runs", benchmark.Name)
	})
	return running
}

func testDelete(s stack.T) {
	benchmark := rated(s, "deleted", 1, "sleep", "profiles: [late]")
	agent := startAgent(s, "deleted-0")
	s.Create(benchmark)
	s.AwaitPhase(benchmark, v1alpha1.BenchmarkBlocked)
	contains(s, benchmark.Status.Message, `TuningProfile "late" does not exist`)
	s.Create(profile("late", v1alpha1.Settings{"sysctl.vm.swappiness": "2"}))
	running := awaitRunning(s, benchmark)
	want(s, "swappiness", []string{agent.Read(swappiness)}, "2")
	s.Remove(benchmark)
	awaitGone(s, &running)
	s.AwaitNoWorkloads(benchmark)
	s.AwaitFree("deleted")
	want(s, "changed settings", agent.Changed())
}

func testPacing(s stack.T) {
	benchmark := rated(s, "paced", 3, "echo rate 1",
		"repetitions: 2\nwarmups: 1\nparallelism: 1\npause: 1s\nsuspend: true")
	s.Create(benchmark)
	s.AwaitPhase(benchmark, v1alpha1.BenchmarkSuspended)
	want(s, "trials while suspended", variants(s.Trials(benchmark)))
	s.Patch(benchmark, "spec: {suspend: false}")
	trials := s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	var purposes []string
	for i, trial := range trials {
		purposes = append(purposes, string(trial.Spec.Purpose))
		if i > 0 && trial.Status.StartTime.Sub(trials[i-1].Status.EndTime.Time) < time.Second {
			s.Errorf("trial %d started at %v, within the pause after %v",
				i, trial.Status.StartTime, trials[i-1].Status.EndTime)
		}
	}
	want(s, "purposes", purposes, "Warmup", "Measure", "Warmup", "Measure")
}

func testEveryNode(s stack.T) {
	benchmark := rated(s, "fleet", 4, "echo rate 1", "everyNode: true\nrepetitions: 1")
	s.Create(load("fleet-load", "fleet-3", "4"), benchmark)
	s.AwaitStatus(benchmark, func(status v1alpha1.BenchmarkStatus) bool { return status.Trials.Succeeded >= 3 })
	s.Patch(node("fleet-3"), "spec: {unschedulable: true}")
	var got []string
	for _, trial := range s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded) {
		got = append(got, trial.Spec.Node+" on "+trial.Status.Nodes[0].Name)
	}
	slices.Sort(got)
	want(s, "nodes", got, "fleet-0 on fleet-0", "fleet-1 on fleet-1", "fleet-2 on fleet-2")
	contains(s, strings.Join(benchmark.Status.Warnings, ""), "left out", "fleet-3")
}

func testBuiltInKinds(s stack.T) {
	indexed := rated(s, "indexed", 2, "echo rate 1", "repetitions: 1")
	indexed.Spec.Placement.Nodes = 2
	indexed.Spec.Workload.Template += "completionMode: Indexed\ncompletions: 2\nparallelism: 2\n"
	bare := rated(s, "bare", 1, "", "repetitions: 1")
	bare.Spec.Workload.Kind = "Pod"
	bare.Spec.Workload.Template = "containers: [{name: main, image: any, args: [echo rate 8]}]"
	s.Create(indexed, bare)
	if nodes := s.AwaitFinished(indexed, v1alpha1.BenchmarkSucceeded)[0].Status.Nodes; len(nodes) != 2 {
		s.Errorf("the indexed Job ran on %v", nodes)
	}
	if metrics := s.AwaitFinished(bare, v1alpha1.BenchmarkSucceeded)[0].Status.Metrics; metrics[0].Value != 8 {
		s.Errorf("the pod gave %v", metrics)
	}
	s.AwaitNoWorkloads(bare)
}

func testServer(s stack.T) {
	benchmark := rated(s, "pair", 2, "echo rate {{ .size }}",
		"matrix: {size: [1, 2, 3]}\ncompare: [size]\nrepetitions: 1")
	benchmark.Spec.Placement.Nodes = 2
	benchmark.Spec.Workload.Server = "containers: [{name: server, image: any, command: [sleep]}]"
	s.Create(benchmark)
	var placements []string
	for _, trial := range s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded) {
		nodes := map[string]string{}
		for _, container := range trial.Status.Containers {
			nodes[container.Name] = container.Node
		}
		placements = append(placements, fmt.Sprint(nodes))
		if len(nodes) != 2 || nodes["main"] == nodes["server"] {
			s.Errorf("the containers ran on %v", nodes)
		}
	}
	want(s, "each role's node", placements, placements[0], placements[0], placements[0])
	s.AwaitNoWorkloads(benchmark)
	s.AwaitFree("pair")
}
