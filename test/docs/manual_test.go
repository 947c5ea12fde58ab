package docs

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/benchmark/workload"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

func TestMain(m *testing.M) { lab.Main(m) }

// pageSetups has what a page needs, and what its commands must print. A page that is not here is followed all the same.
var pageSetups = map[string]struct {
	prepare      func(stack.T)
	placeholders []string
	prints       []string
}{
	"README.md": {
		prepare: func(s stack.T) {
			lab.RequireRealNodes(s.TB)
			s.Must(s.AddSimulatedNode(s.Context(), lab.NodeObject("spare", nil)))
		},
		placeholders: []string{"NODE", "spare", "go run ./cmd/quietbench", "quietbench", "sudo make", `make OUT="$PWD" -C "$(realpath examples)/.."`},
		prints:       []string{`"sleep 0.2" is worse`, "node/spare labeled", "9.4 Gbit/s"},
	},
	"docs/benchmarks.md": {
		prepare: serveJobSetLocally,
		prints:  []string{"build=17.4", "apply CustomResourceDefinition jobsets", "rayjob created"},
	},
	"docs/ci.md": {
		placeholders: []string{
			"$BASE", "example.com/redis:main", "$IMAGE", "example.com/redis:pr", "$GITHUB_STEP_SUMMARY", "/dev/stdout",
		},
		prints: []string{"**Gate passed:**", "Gate passed: ", "Wrote report.html", "Deleted redis-"},
	},
	"docs/cpe.md":             {prints: []string{"threads=2", "apply CustomResourceDefinition mpijobs.kubeflow.org (dry run)"}},
	"docs/first-benchmark.md": {prints: []string{"size=16K", `"first" deleted`}},
	"docs/fleet.md": {
		// The lab's two nodes are too few to be compared, which is the exit code 3.
		placeholders: []string{"--report fleet.html", "--repetitions 1 --report fleet.html || test $? = 3"},
		prints:       []string{"FLEET-NETWORK", "could not be judged (lab-0; lab-1", "Wrote fleet.html"},
	},
	"docs/following.md": {
		prepare: func(s stack.T) { s.Output("", "run", "-f", checkout+"/examples/tcp-buffers.yaml") },
		prints:  []string{"VERDICT", "==> tcp-", "already finished"},
	},
	"docs/history.md":   {prints: []string{"No step was found in 2 builds", "v3 is worse than v2: duration"}},
	"docs/one-line.md":  {prints: []string{"memory_peak", "The median throughput is", "build=new"}},
	"docs/parsers.md":   {prints: []string{"2.5 µs", "12.5 ms"}},
	"docs/placement.md": {prints: []string{"disk"}},
	"docs/results.md": {
		prepare: func(s stack.T) { s.Output("", "run", "-f", checkout+"/examples/tcp-buffers.yaml") },
		prints:  []string{"profile=small-buffers", "Gate passed"},
	},
	"docs/why.md": {prints: []string{"clue for", "memory_peak"}},
	"docs/search.md": {
		prepare: func(s stack.T) { s.Must(s.ApplyFiles(s.Context(), checkout+"/examples/search-spaces/memory.yaml")) },
		prints:  []string{"the tuner's search is not counted here", "Starting from "},
	},
	"docs/tuning.md": {
		placeholders: []string{"/usr/lib/tuned/", "tuned/", "/etc/sysctl.d/", "sysctl.d/"},
		prints:       []string{"network-latency created", "90-db created", `"improved": true`},
	},
}

// TestManual follows the pages on a real control plane, with the servers, their webhooks and the
// agents. The nodes are simulated, since most of the images cannot be had.
func TestManual(t *testing.T) {
	s := stack.New(t, lab.Options{}, stack.Options{Webhooks: true, PlannerFlags: []string{"--archive=file://" + t.TempDir()}})
	s.Must(s.SimulateKubelets(printLog))
	s.AddPool("lab", 2)
	for _, node := range []string{"lab-0", "lab-1"} {
		agent, err := s.StartReadyAgent(t.Context(), node)
		s.Must(err)
		// The search space for memory has these, and the lab's machines lack them.
		s.Must(agent.Write("/proc/sys/vm/watermark_scale_factor", "10"))
		s.Must(agent.Write("/proc/sys/vm/compaction_proactiveness", "20"))
	}
	all := pages(t)
	delete(all, InstallPage)
	for page := range pageSetups {
		if all[page] == "" {
			t.Errorf("there is no page %s", page)
		}
	}
	for _, page := range slices.Sorted(maps.Keys(all)) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			setup := pageSetups[page]
			if setup.prepare != nil {
				setup.prepare(s.In(t))
			}
			Open(t, page, Options{Kubeconfig: s.Kubeconfig, Placeholders: setup.placeholders}).Finish(setup.prints...)
		})
	}
	// test/e2e runs them.
	t.Run("the examples are accepted", func(t *testing.T) {
		s.In(t).Must(s.ApplyFiles(t.Context(), jobSetStandIn))
		_, err := stack.Run(t, s.Kubeconfig, "", "kubectl", "apply", "--dry-run=server", "--validate=strict", "--recursive", "-f", checkout+"/examples")
		lab.Check(t, err)
		for path, example := range files(t, "examples/*.yaml", "examples/*/*.yaml") {
			if _, _, err := Shorten(example); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	})
}

// printLog has a pod print testdata/logs/CONTAINER.log. Part of a spec whose page
// has no such log prints Redis's. Any other pod that has none is a server.
func printLog(pod *corev1.Pod) lab.PodRun {
	log, err := os.ReadFile(filepath.Join("testdata", "logs", pod.Spec.Containers[0].Name+".log"))
	if err != nil && pod.Spec.Containers[0].Image == "example" {
		log, err = os.ReadFile("testdata/logs/redis-benchmark.log")
	}
	return lab.PodRun{Log: string(log), Duration: 20 * time.Millisecond, UntilDeleted: err != nil}
}

const jobSetStandIn = "testdata/benchmarks/jobset-crd.yaml"

// serveJobSetLocally replaces the built-in kind, whose manifest is on the internet.
func serveJobSetLocally(s stack.T) {
	kind, err := workload.Find("jobset", nil)
	s.Must(err)
	kind.Spec.Install.Manifests = []string{filepath.Base(jobSetStandIn)}
	s.Create(kind)
}
