package faults

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/programs"
	"github.com/quietbench/quietbench/test/stack"
)

var (
	breakGuards = flag.Bool("break-guards", false, "build and run a binary for each broken guard")
	isBroken    = flag.Bool("broken", false, "$QUIETBENCH_BINARY has the guard broken (set by -break-guards)")
)

// edit replaces the one place in a source file that has the text.
type edit struct{ file, text, with string }

// guard is the code that keeps a promise.
type guard struct {
	promise promise
	// scenario brings about a situation in which the code is needed.
	scenario func(*world)
	// edits break the code.
	edits []edit
}

var guards = []guard{
	{
		promise:  oneHolder,
		scenario: (*world).competeForOneNode,
		edits: []edit{
			{
				file: "internal/pool/placement/filter.go",
				text: "case bench.Spec.Hold != nil || bench.DeletionTimestamp != nil:",
				with: "case false:",
			},
			{
				file: "internal/pool/placement/filter.go",
				text: "if node.reserved || ",
				with: "if ",
			},
			{
				file: "internal/pool/holds/reservation.go",
				text: "if r.Fresh && isFree(bench) {",
				with: "if r.Fresh {",
			},
		},
	},
	{
		promise:  tunedBeforeBound,
		scenario: (*world).keepBusy,
		edits: []edit{
			{
				file: "internal/pool/holds/reservation.go",
				text: "if nothingToWaitFor {",
				with: "if nothingToWaitFor || true {",
			},
		},
	},
	{
		promise:  alwaysPutBack,
		scenario: (*world).releaseWithADeadAgent,
		edits: []edit{
			{
				file: "internal/pool/holds/taint.go",
				text: "return !benchnode.Restored(bench, now)",
				with: "return !benchnode.Restored(bench, now) && !bench.Spec.Hold.Releasing",
			},
		},
	},
	{
		promise:  once,
		scenario: (*world).keepBusy,
		edits: []edit{
			{
				file: "pkg/planner/trials.go",
				text: `if isFinished(trial) {`,
				with: "if false {",
			},
		},
	},
	{
		promise:  noBystanders,
		scenario: (*world).sendUrgentPodToAFullNode,
		edits: []edit{
			{
				file: "pkg/extender/preempt.go",
				text: "if !marking.AsksForExtender(args.Pod) {",
				with: "if !marking.AsksForExtender(args.Pod) || true {",
			},
		},
	},
	{
		promise:  noFalseNumbers,
		scenario: (*world).keepBusy,
		edits: []edit{
			{
				file: "internal/benchmark/workload/kind.go",
				text: "return Failed, message",
				with: "return Succeeded, message",
			},
		},
	},
	{
		promise:  noNewRights,
		scenario: (*world).askForANodeOutsideThePool,
		edits: []edit{
			{
				file: "internal/pool/cache/watches.go",
				text: `resource: "nodes", labels: v1alpha1.LabelPool`,
				with: `resource: "nodes"`,
			},
		},
	},
	{
		promise:  noFalsePass,
		scenario: (*world).gateARegression,
		edits: []edit{
			{
				file: "internal/results/limits.go",
				text: "return slices.Concat(first, spec.Metrics)\n",
				with: "return slices.Concat(first, spec.Metrics)[:1]\n",
			},
		},
	},
}

func (w *world) gateARegression() {
	benchmark := w.Benchmark("gated", gatedSpec)
	benchmark.Spec.Workload.Template = stack.Script("{{ .build }}")
	w.Create(benchmark)
	w.AwaitStatus(benchmark, isFinished)
	w.checkGate(benchmark)
}

func (w *world) competeForOneNode() {
	first := pinned("first", "pool-1")
	w.Create(first)
	w.AwaitBound(first)
	w.Create(pinned("second", "pool-1"))
}

func (w *world) releaseWithADeadAgent() {
	pod := stack.Pod("tuned", "profile: low")
	w.Create(pod)
	// A stopped agent would put the node back. A dead one leaves it tuned.
	w.agents[w.AwaitBound(pod)].Kill()
	w.Remove(pod)
}

func (w *world) sendUrgentPodToAFullNode() {
	wholeNode := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("4")}
	victim := bystander("victim", "pool-1")
	victim.Spec.Containers[0].Resources.Requests = wholeNode
	urgent := pinned("urgent", "pool-1")
	urgent.Spec.Containers[0].Resources.Requests = wholeNode
	urgent.Spec.PriorityClassName = "urgent"
	w.Create(&schedulingv1.PriorityClass{ObjectMeta: named("urgent"), Value: 1000}, victim)
	w.Eventually(func() error { return w.Client.Create(w.Context(), urgent) })
}

func (w *world) askForANodeOutsideThePool() { w.Create(pinned("stray", outsideNode)) }

func pinned(name, node string) *corev1.Pod {
	pod := stack.Pod(name, "")
	pod.Spec.NodeSelector = map[string]string{corev1.LabelHostname: node}
	return pod
}

// Without -break-guards this only checks that the edits still fit the source.
func TestTheCheckerNoticesEachBrokenGuard(t *testing.T) {
	checkout, err := programs.Checkout()
	lab.Check(t, err)
	for _, guard := range guards {
		t.Run(string(guard.promise), func(t *testing.T) {
			overlay := writeOverlay(t, checkout, guard.edits)
			if *isBroken {
				w := newWorld(t, *seed)
				guard.scenario(w)
				t.Log(w.awaitBreach(guard.promise))
			} else if *breakGuards {
				runBroken(t, checkout, overlay)
			}
		})
	}
}

// writeOverlay returns a file for `go build -overlay`, which leaves the checkout as it is.
func writeOverlay(t *testing.T, checkout string, edits []edit) string {
	dir := t.TempDir()
	overlay := struct{ Replace map[string]string }{Replace: map[string]string{}}
	for i, e := range edits {
		original := filepath.Join(checkout, e.file)
		source, err := os.ReadFile(cmp.Or(overlay.Replace[original], original))
		lab.Check(t, err)
		if count := strings.Count(string(source), e.text); count != 1 {
			t.Fatalf("%s has %q %d times: find the guard again", e.file, e.text, count)
		}
		overlay.Replace[original] = filepath.Join(dir, fmt.Sprint(i, ".go"))
		edited := strings.Replace(string(source), e.text, e.with, 1)
		lab.Check(t, os.WriteFile(overlay.Replace[original], []byte(edited), 0o600))
	}
	text, err := json.Marshal(overlay)
	lab.Check(t, err)
	path := filepath.Join(dir, "overlay.json")
	lab.Check(t, os.WriteFile(path, text, 0o600))
	return path
}

// runBroken runs this test again in a process of its own, since the labs of one process share a binary.
func runBroken(t *testing.T, checkout, overlay string) {
	binary := filepath.Join(t.TempDir(), "quietbench")
	build := exec.CommandContext(t.Context(),
		"go", "build", "-overlay", overlay, "-buildvcs=false", "-ldflags=-w", "-o", binary, "./cmd/quietbench")
	build.Dir = checkout
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", t.Name(), "-broken")
	again.Env = append(os.Environ(), "QUIETBENCH_BINARY="+binary)
	output, err := again.CombinedOutput()
	t.Logf("%s", output)
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()) {
		t.Errorf("the run with the broken guard failed or was skipped: %v", err)
	}
}

func (w *world) awaitBreach(p promise) (breach string) {
	w.Eventually(func() error {
		w.sync()
		if found := w.breaches()[p]; len(found) > 0 {
			breach = found[0]
			return nil
		}
		return fmt.Errorf("the checker has not noticed that %q is broken", p)
	})
	return breach
}
