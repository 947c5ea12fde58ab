package integration

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/samber/lo"
	eventsv1 "k8s.io/api/events/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

func TestHistoryAndBisect(t *testing.T) {
	if testing.Short() {
		t.Skip("runs many checks, one after another")
	}
	archive := t.TempDir()
	s := start(t, lab.Options{}, stack.Options{Webhooks: true, PlannerFlags: []string{"--archive", "file://" + archive}})
	cases(t, s, map[string]func(stack.T){
		"run appends to a history, which is pruned":    func(s stack.T) { testHistory(s, archive) },
		"a history has room for a 101st Build":         testManyBuilds,
		"bisect comes back to its search after Ctrl-C": testBisectResumes,
	})
}

func stepsOf(s stack.T, args ...string) []string {
	var steps []v1alpha1.Step
	s.Must(json.Unmarshal([]byte(s.Output("", append([]string{"history", "-o", "json"}, args...)...)), &steps))
	return lo.Map(steps, func(step v1alpha1.Step, _ int) string { return step.Build + " " + step.Verdict })
}

func awaitTrialsOf(s stack.T, benchmark *v1alpha1.Benchmark, builds ...string) {
	s.Helper()
	s.Eventually(func() error {
		got := lo.Uniq(lo.Map(s.Trials(benchmark), func(t v1alpha1.Trial, _ int) string { return t.Spec.Check.Build }))
		if !lo.ElementsMatch(got, builds) {
			return fmt.Errorf("there are Trials of %v, want those of %v", got, builds)
		}
		return nil
	})
}

func testHistory(s stack.T, archive string) {
	benchmark := rated(s, "nightly", 3, "{{ .build }}", "history: {keep: 2}\nrepetitions: 5")
	file := manifestOf(s, benchmark)
	night := func(build string, code int) string { return startRun(s, file, "--build", build, gate).exits(code) }
	contains(s, night("mon=echo rate 1000", 1), "first build")
	contains(s, night("tue=echo rate 500", 2), "build=tue is worse than build=mon")
	contains(s, night("wed=exit 1", 1), "something broke")
	contains(s, night("thu=echo rate 1001", 0), "build=thu is better than build=tue")
	awaitTrialsOf(s, benchmark, "wed", "thu")
	contains(s, night("tue=echo rate 1000", 1), "give each build a name of its own")
	contains(s, night("mon=echo rate 1000", 1), "the history already has mon")
	contains(s, startRun(s, file, "--rm").exits(1), "--rm would delete the history")

	want(s, "the steps", stepsOf(s, "nightly"), "tue worse", "thu better")
	contains(s, s.Output("", "history", "nightly"), "-50.0%", "1 build between them did not run")
	saved, err := filepath.Glob(filepath.Join(archive, "v1/default/nightly/build-*.json"))
	s.Must(err)
	want(s, "the archived steps", stepsOf(s, append([]string{"-f"}, saved...)...), "tue worse")
	whole := filepath.Join(s.TempDir(), "all.json")
	s.Must(os.WriteFile(whole, []byte(s.Output("", "results", "nightly", "-o", "json")), 0o600))
	want(s, "the saved steps", stepsOf(s, "-f", whole), "tue worse", "thu better")

	if got := s.Metric(s.Planner.MetricsURL, "quietbench_step_ratio", "better"); math.Abs(got-0.5) > 1e-9 {
		s.Errorf("the series of the worse step is %v", got)
	}
	s.Eventually(func() error {
		var events eventsv1.EventList
		s.Must(s.Client.List(s.Context(), &events))
		steps := lo.Filter(events.Items, func(e eventsv1.Event, _ int) bool { return e.Reason == v1alpha1.ReasonStep })
		got := lo.Map(steps, func(e eventsv1.Event, _ int) string { return e.Type + " " + e.Note[:len("tue is")] })
		if !lo.ElementsMatch(got, []string{"Warning tue is", "Normal thu is"}) {
			return fmt.Errorf("the Events are %q", got)
		}
		return nil
	})
}

// testManyBuilds starts from the status that 100 measured Builds leave.
func testManyBuilds(s stack.T) {
	s.Must(s.Apply(s.Context(), crd("build.openshift.io", "Build", "builds")))
	benchmark := rated(s, "endless", 1, "echo rate 1000 {{ .build }}",
		"buildConfigs: [app]\nhistory: {}\nrepetitions: 1\nsuspend: true")
	s.Create(benchmark)
	image := func(number int) string { return fmt.Sprintf("registry.example/app@sha256:%03d", number) }
	measured := lo.Times(100, func(i int) v1alpha1.BuildSummary {
		build := v1alpha1.Build{Name: image(i + 1)}
		return v1alpha1.BuildSummary{Build: build, Number: int32(i + 1), Anchor: build}
	})
	s.Eventually(func() error {
		s.Must(s.Refresh(benchmark))
		benchmark.Status.History = &v1alpha1.HistoryStatus{Builds: measured}
		return s.Client.Status().Update(s.Context(), benchmark)
	})
	var builds strings.Builder
	for number := 1; number <= 102; number++ {
		fmt.Fprintf(&builds, `---
apiVersion: build.openshift.io/v1
kind: Build
metadata: {name: app-%03[1]d}
status:
  phase: Complete
  config: {name: app}
  outputDockerImageReference: registry.example/app:latest
  output: {to: {imageDigest: "sha256:%03[1]d"}}
`, number)
	}
	s.Must(s.Apply(s.Context(), []byte(builds.String())))
	s.Patch(benchmark, `{"spec": {"suspend": false}}`)
	s.AwaitStatus(benchmark, func(status v1alpha1.BenchmarkStatus) bool {
		return len(status.History.Builds) == 102 && status.Phase == v1alpha1.BenchmarkSucceeded
	})
	awaitTrialsOf(s, benchmark, image(101), image(102))
}

func testBisectResumes(s stack.T) {
	file := manifestOf(s, rated(s, "hunted", 3, "{{ .build }}", ""))
	args := []string{"bisect", "-f", "-", "-o", "json"}
	for i := range 8 {
		args = append(args, "--build", fmt.Sprintf("v%d=echo rate %d", i, lo.Ternary(i < 5, 1000, 800)))
	}
	first := startCommand(s, file, args...)
	var search v1alpha1.Benchmark
	s.Eventually(func() error {
		var list v1alpha1.BenchmarkList
		s.Must(s.Client.List(s.Context(), &list))
		var found bool
		search, found = lo.Find(list.Items, func(b v1alpha1.Benchmark) bool { return lo.FromPtr(b.Status.Bisect).Runs > 0 })
		return lo.Validate(found, "no search has made a run")
	})
	s.Must(first.Process.Signal(syscall.SIGINT))
	contains(s, first.exits(130), "come back: the same command")
	earlier := s.Trials(&search)

	contains(s, startCommand(s, file, args...).exits(0), `"culprit": "v5"`, `"previous": "v4"`, `"ratio": 0.8`)
	later := s.Trials(&search)
	for _, trial := range earlier {
		if !slices.ContainsFunc(later, func(t v1alpha1.Trial) bool { return t.UID == trial.UID }) {
			s.Errorf("%s was lost", trial.Name)
		}
	}
}
