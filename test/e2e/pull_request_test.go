package e2e

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// pullRequestExample needs images with Redis, so testPullRequest runs it.
const pullRequestExample = "../../examples/pull-request.yaml"

var redisPrograms = []string{"redis-server", "redis-cli", "redis-benchmark"}

// slowRedis sleeps for 4 ms in each turn of its event loop.
const slowRedis = `#!/bin/sh
(until redis-cli -r -1 debug sleep 0.004; do sleep 0.05; done) >/dev/null 2>&1 &
exec /bin/redis-server "$@" --enable-debug-command local
`

func testPullRequest(s stack.T, nodes []*lab.Node) {
	dir := s.TempDir()
	// The example's client has the first name.
	base := lab.ImageSpec{Name: "docker.io/library/redis:7.4", Programs: redisPrograms}
	slow := lab.ImageSpec{
		Name: "localhost/redis:pr", Programs: redisPrograms,
		Scripts: map[string]string{"/usr/local/bin/redis-server": slowRedis},
	}
	for _, image := range []lab.ImageSpec{base, slow} {
		archive := filepath.Join(dir, "image.tar")
		s.Must(image.Write(s.Context(), archive))
		for _, node := range nodes {
			s.Must(node.ImportImage(s.Context(), archive))
		}
	}

	saved := filepath.Join(dir, "results.json")
	run := s.Command("run", "-f", pullRequestExample, "--build", "main="+base.Name, "--build", "pr="+slow.Name,
		"--set", "clients=8", "--set", "requests=2000", "--generate-name", "--rm", "--save", saved, "-o", "markdown")
	var stderr bytes.Buffer
	run.Stderr = &stderr
	comment, err := run.Output()
	s.Logf("%s\n%s", &stderr, comment)
	if run.ProcessState.ExitCode() != 2 || strings.Count(string(comment), "**Gate failed:**") != 1 {
		s.Fatalf("the command ended with %v", err)
	}
	checkRedisResults(s, saved)

	s.Eventually(func() error {
		var benchmarks v1alpha1.BenchmarkList
		var configs corev1.ConfigMapList
		s.Must(s.Client.List(s.Context(), &benchmarks))
		s.Must(s.Client.List(s.Context(), &configs, client.InNamespace("default")))
		isOurs := func(name string) bool { return strings.HasPrefix(name, "redis") }
		if slices.ContainsFunc(benchmarks.Items, func(b v1alpha1.Benchmark) bool { return isOurs(b.Name) }) ||
			slices.ContainsFunc(configs.Items, func(c corev1.ConfigMap) bool { return isOurs(c.Name) }) {
			return errors.New("the Benchmark or its ConfigMap is left")
		}
		return nil
	})
}

func checkRedisResults(s stack.T, path string) {
	file, err := os.Open(path)
	s.Must(err)
	defer file.Close()
	doc, err := format.Read(file, path, parse.Options{})
	s.Must(err)
	var compared []string
	for _, result := range doc.Results() {
		comparison := result.Variants[1].Comparison
		if !comparison.HasResult() {
			continue
		}
		compared = append(compared, result.ResultID())
		// A busy machine can swamp the p99 of so short a run, and leave any one verdict unclear.
		if result.Metric == "throughput" && *comparison.Ratio > 0.5 {
			s.Errorf("%s changed by only %s", result.ResultID(), comparison.Change())
		}
	}
	slices.Sort(compared)
	want := []string{"latency_p99{test=GET}", "latency_p99{test=SET}", "throughput{test=GET}", "throughput{test=SET}"}
	if !slices.Equal(compared, want) {
		s.Errorf("compared %v, want %v", compared, want)
	}
}
