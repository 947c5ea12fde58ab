package integration

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/stack"
)

func testCancelAndResume(s stack.T) {
	holder := rated(s, "holder", 1, "{{ .script }}", "matrix: {script: [echo rate 5, sleep so long]}\nrepetitions: 1")
	s.Create(holder)
	s.Eventually(func() error {
		if logs := s.Output("", "logs", "holder"); !strings.Contains(logs, "so long") || !strings.Contains(logs, "rate 5") {
			return fmt.Errorf("the logs are %q", logs)
		}
		return nil
	})
	waiter := s.Benchmark("waiter", "repetitions: 1")
	waiter.Spec.Placement = holder.Spec.Placement
	s.Create(waiter)
	s.AwaitStatus(waiter, func(status v1alpha1.BenchmarkStatus) bool {
		return strings.HasPrefix(status.Message, "its nodes are held by default/holder. ")
	})
	stuck := s.Benchmark("stuck", "repetitions: 1")
	stuck.Spec.Placement = holder.Spec.Placement
	stuck.Spec.Workload.Template = stack.Script("echo rate 1") + "    serviceAccountName: absent\n"
	s.Create(stuck)
	awaitCause(s, stuck, `serviceaccount "absent" not found`)
	if strings.Contains(stuck.Status.Message, "held by") {
		s.Errorf("a pod that no node would help says %q", stuck.Status.Message)
	}
	s.Must(s.Client.Delete(s.Context(), stuck))

	contains(s, s.Output("", "pause", "waiter"), "waiter is paused")
	s.AwaitPhase(waiter, v1alpha1.BenchmarkSuspended)

	var followed bytes.Buffer
	follow := s.Command("logs", "holder", "-f")
	follow.Stdout = &followed
	s.Must(follow.Start())
	contains(s, s.Output("", "cancel", "holder"), "holder is cancelled")
	s.WantOutcomes(s.AwaitFinished(holder, v1alpha1.BenchmarkFailed), "Succeeded")
	s.Must(follow.Wait())
	contains(s, followed.String(), "rate 5")
	contains(s, strings.Join(strings.Fields(s.Output("", "list", "-A")), " "), "default holder Cancelled 1/2")
	contains(s, s.Output("", "results", "holder"), "The median rate is 5")
	s.AwaitFree("holder")

	s.Output("", "resume", "waiter")
	s.AwaitFinished(waiter, v1alpha1.BenchmarkSucceeded)
	contains(s, s.Output("", "cancel", "waiter"), "already finished")
	s.Output("", "resume", "holder")
	s.AwaitRunningPod(holder)
	s.Remove(holder)
}

func testSetup(s stack.T) {
	benchmark := rated(s, "setup", 2, "echo rate {{ .build }}", "builds: ['10', '20']\nrepetitions: 2")
	benchmark.Spec.Workload.Setup = stack.Script("echo loaded")
	benchmark.Spec.Workload.Server = "containers: [{name: db, image: db, args: [sleep, listening]}]"
	s.Create(benchmark)
	setUp := map[string]int{}
	for _, trial := range s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded) {
		if trial.Spec.Purpose == v1alpha1.PurposeSetup {
			setUp[trial.Status.Hold.ID]++
		} else if setUp[trial.Status.Hold.ID] != 1 {
			s.Errorf("%s ran after %d setups under its hold", trial.Name, setUp[trial.Status.Hold.ID])
		}
	}
	contains(s, s.Output("", "results", "setup"), "build=10  2 ", "build=20  2 ")
	contains(s, s.Output("", "logs", "setup"), "Setup", "loaded")
	contains(s, s.Output("", "logs", "setup", "--server"), "listening")

	s.Patch(benchmark, fmt.Sprintf("spec: {workload: {setup: %q}}", stack.Script("exit 4")))
	s.AwaitFinished(benchmark, v1alpha1.BenchmarkFailed)
	contains(s, benchmark.Status.Message, "in the setup, container main exited with 4")
	contains(s, s.Output("", "results", "setup", "-o", "markdown"), "No run has given a result")
	contains(s, s.Output("", "logs", "setup", "--failed"), "something broke")
}
