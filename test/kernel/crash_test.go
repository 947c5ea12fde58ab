package kernel

import (
	"errors"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const swappiness = "sysctl.vm.swappiness"

func testCrashes(n node) {
	n.test("kill", func(n node) {
		testAgentLost(n, func() { n.shell("pkill --signal KILL --exact quietbench") })
	})
	n.test("delete", func(n node) {
		testAgentLost(n, func() { n.Remove(n.agentPod()) })
	})
	n.test("power-cut", testPowerCut)
}

// startTuned starts a trial that never ends by itself, and checks that the node is tuned.
func (n node) startTuned() *v1alpha1.Benchmark {
	n.Helper()
	profile := n.createProfile(v1alpha1.Settings{swappiness: "7", "sysctl.vm.dirty_ratio": "15"})
	benchmark := n.start(workload{script: "true", profile: profile, gated: true})
	n.wantSwappiness("7")
	return benchmark
}

func (n node) wantSwappiness(want string) {
	n.Helper()
	got := n.shell("cat " + fileOf(swappiness))
	if got != want {
		n.Fatalf("%s is %s, want %s", swappiness, got, want)
	}
}

func testAgentLost(n node, endAgent func()) {
	before := n.tuneByHand()
	benchmark := n.startTuned()
	endAgent()
	n.awaitOutcome(benchmark, v1alpha1.OutcomeDisturbed)
	n.wantRestored(before)
}

// After a boot the node must have the kernel's own value: not the trial's, and not the one in the journal.
func testPowerCut(n node) {
	const kernelDefault = "60"
	n.tuneByHand()
	benchmark := n.startTuned()
	before, err := n.benchNode()
	n.Must(err)
	// containerd can never remove a pod whose CNI result had not reached the disk.
	n.shell("sync")
	n.Must(n.vm.PowerCycle())
	n.Must(n.vm.AwaitReady(n.Context()))
	n.awaitOutcome(benchmark, v1alpha1.OutcomeDisturbed)
	n.eventually(func() error {
		after, err := n.benchNode()
		if err == nil && after.Status.BootID == before.Status.BootID {
			return errors.New("the agent has not reported since the boot")
		}
		return err
	})
	n.awaitRestored()
	n.wantSwappiness(kernelDefault)
}
