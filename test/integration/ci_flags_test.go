package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/stack"
)

func testOverrides(s stack.T) {
	benchmark := rated(s, "flagged", 2, "echo speed {{ .build }}{{ .zeros }}",
		"builds: ['7']\nmatrix: {zeros: ['0']}\nrepetitions: 1\nsuspend: true")
	file := manifestOf(s, benchmark)
	// Server-side apply alone would keep this other manager's build.
	s.Create(benchmark.DeepCopy())
	file = strings.Replace(file, `"suspend":true`, `"suspend":false`, 1)
	builds := filepath.Join(s.TempDir(), "builds")
	s.Must(os.WriteFile(builds, []byte("main=2\r\npr=1\r\n"), 0o600))
	flags := []string{"--set", "zeros=00", "--regex", `speed=speed (\d+)`, "--metric", "speed"}
	contains(s, startRun(s, file, append(flags, "--builds", builds)...).exits(0), "build=main", "200", "-50.0%")
	s.Must(s.Refresh(benchmark))
	if spec := benchmark.Spec; !slices.Equal(spec.Builds, []string{"main", "pr"}) || spec.Metrics[0].Name != "speed" {
		s.Errorf("the spec is %+v", spec)
	}
	// A new value under an old name is a new build.
	contains(s, startRun(s, file, append(flags, "--build", "main=2", "--build", "pr=3")...).exits(0), "+50.0%")
}

// awaitNothingNamed waits until no Benchmark, Trial or ConfigMap has a name with the prefix.
func awaitNothingNamed(s stack.T, prefix string) {
	s.Helper()
	s.Eventually(func() error {
		for _, list := range []client.ObjectList{&v1alpha1.BenchmarkList{}, &v1alpha1.TrialList{}, &corev1.ConfigMapList{}} {
			s.Must(s.Client.List(s.Context(), list))
			err := meta.EachListItem(list, func(item runtime.Object) error {
				if name := item.(client.Object).GetName(); strings.HasPrefix(name, prefix) {
					return fmt.Errorf("the %T %s is left", item, name)
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func testTwoPullRequests(s stack.T) {
	file := manifestOf(s, configured(s, "twice", "repetitions: 5"))
	saved, report := filepath.Join(s.TempDir(), "results.json"), filepath.Join(s.TempDir(), "report.html")
	slow := startRun(s, file+configMap("twice", "echo rate 500"),
		gate, "--generate-name", "--rm", "--save", saved, "--report", report)
	fine := startRun(s, file+configMap("twice", "echo rate 1000"), gate, "--generate-name", "--rm")
	slow.exits(2)
	fine.exits(0)
	awaitNothingNamed(s, "twice")
	contains(s, s.Output("", "compare", saved), "-50.0%")
	page, err := os.ReadFile(report)
	s.Must(err)
	contains(s, string(page), "-50.0%")
}

func testCancel(s stack.T) {
	benchmark := rated(s, "cancelled", 1, "sleep", "repetitions: 1")
	run := startRun(s, manifestOf(s, benchmark), "--rm")
	awaitRunning(s, benchmark)
	s.Must(run.Process.Signal(syscall.SIGTERM))
	contains(s, run.exits(130), "Deleted cancelled")
	awaitNothingNamed(s, "cancelled")
	s.AwaitFree("cancelled")
}

func testRefusedLeavesNothing(s stack.T) {
	// Only the API server knows that a port has an upper bound.
	benchmark := configured(s, "unsound", "")
	benchmark.Spec.Workload.Template = strings.Replace(benchmark.Spec.Workload.Template,
		"command:", "ports: [{containerPort: 99999}]\n      command:", 1)
	file := manifestOf(s, benchmark) + configMap("unsound", "echo rate 1")
	contains(s, startRun(s, file, "--generate-name").exits(1), "containerPort")
	awaitNothingNamed(s, "unsound")

	const service = "---\n{apiVersion: v1, kind: Service, metadata: {name: db}}\n"
	contains(s, startRun(s, file+service, "--generate-name").exits(1), "--generate-name cannot rename it")
}
