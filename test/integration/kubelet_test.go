// Package integration tests quietbench against the real control plane, with simulated nodes.
package integration

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// behave makes a simulated pod act out its script: "exit N", "echo TEXT", "slowly TEXT",
// "sleep [TEXT]", "suite N" for so many Go benchmarks, or else a short success.
func behave(pod *corev1.Pod) lab.PodRun {
	container := pod.Spec.Containers[0]
	script := strings.Join(container.Args, " ")
	run := lab.PodRun{Duration: 20 * time.Millisecond}
	verb, rest, _ := strings.Cut(script, " ")
	switch {
	case verb == "sleep" || (len(container.Command) > 0 && container.Command[0] == "sleep"):
		run.UntilDeleted = true
		run.Log = rest
	case verb == "slowly":
		run.Duration = 5 * time.Second
		run.Log = rest + "\n"
	case verb == "suite":
		run.Log = goSuite(rest)
	case verb == "exit":
		_, _ = fmt.Sscan(rest, &run.ExitCode)
		run.Log = "rate 100\nsomething broke\n"
	case verb == "echo":
		run.Log = rest + "\n"
	case verb == "stuck":
		run.Waiting = "ContainerCreating"
	case verb == "unpullable":
		run.Waiting = "InvalidImageName"
	}
	return run
}

func goSuite(count string) string {
	benchmarks, _ := strconv.Atoi(count)
	var log strings.Builder
	for i := range benchmarks {
		fmt.Fprintf(&log, "BenchmarkCase%d-8 100 250 ns/op 16 B/op 1 allocs/op\n", i)
	}
	return "goos: linux\n" + log.String() + "PASS\n"
}

func start(t *testing.T, labOptions lab.Options, options stack.Options) stack.T {
	t.Helper()
	s := stack.New(t, labOptions, options)
	s.Must(s.SimulateKubelets(behave))
	s.WatchTenants()
	return s
}

// cases runs tests that each keep to a pool of their own, side by side on one stack.
func cases(t *testing.T, s stack.T, tests map[string]func(stack.T)) {
	t.Helper()
	var running sync.WaitGroup
	for name, test := range tests {
		running.Go(func() { t.Run(name, func(t *testing.T) { test(s.In(t)) }) })
	}
	running.Wait()
}

// brief is a benchmark pod that ends by itself.
func brief(name, placement string) *corev1.Pod {
	pod := stack.Pod(name, placement)
	pod.Spec.Containers[0].Command = []string{"true"}
	return pod
}

func awaitSucceeded(s stack.T, pods ...*corev1.Pod) {
	s.Helper()
	for _, pod := range pods {
		s.Eventually(func() error {
			if err := s.Refresh(pod); err != nil {
				return err
			}
			if pod.Status.Phase != corev1.PodSucceeded {
				return fmt.Errorf("pod %s is %s: %v", pod.Name, pod.Status.Phase, pod.Status.Conditions)
			}
			return nil
		})
	}
}

func contains(s stack.T, text string, wanted ...string) {
	s.Helper()
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			s.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
