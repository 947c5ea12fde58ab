package agent_test

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

const swappiness = "/proc/sys/vm/swappiness"

var tuning = v1alpha1.NodeTuning{
	Settings: v1alpha1.Settings{"sysctl.vm.swappiness": "1", "cpu.governor": "performance"},
}

// readyNode is tuned, and waits for its pod.
func readyNode(t *testing.T) *node {
	t.Helper()
	n := simulatedNode(t)
	n.ask(tuning)
	n.awaitPhase(v1alpha1.RunReady)
	return n
}

func TestRunsOfOneHold(t *testing.T) {
	n := readyNode(t)
	status := n.awaitCondition(v1alpha1.ConditionRestored, metav1.ConditionFalse)
	if diff := cmp.Diff(tuning.Settings, status.Run.Settings); diff != "" || n.Read(swappiness) != "1" {
		t.Errorf("swappiness is %s, and the read-back differs by %s", n.Read(swappiness), diff)
	}
	wantMachine := v1alpha1.Machine{CPUModel: "Simulated CPU", Governor: "performance"}
	if status.ActiveProfile != "profile" || status.BootID == "" || status.Machine != wantMachine {
		t.Errorf("the status is %+v", status)
	}
	if run := n.end(); run.Noise == nil || len(run.Disturbances) > 0 {
		t.Errorf("the closed run is %+v", run)
	}

	// The next run starts from the node as found, so ">30" keeps 60.
	n.ask(v1alpha1.NodeTuning{Settings: v1alpha1.Settings{"sysctl.vm.swappiness": ">30"}, DropCaches: true})
	run := n.awaitPhase(v1alpha1.RunReady)
	if run.Settings["sysctl.vm.swappiness"] != "60" || len(n.Changed()) > 0 {
		t.Errorf("the second run is %+v, with %v changed", run, n.Changed())
	}
	if !run.CachesDropped || n.Read("/proc/sys/vm/drop_caches") != "3" {
		t.Errorf("the second run did not drop the caches: %+v", run)
	}

	n.release()
	if status := n.awaitRestored(); status.Run != nil || status.ActiveProfile != "" {
		t.Errorf("the free node's status is %+v", status)
	}
	wantText(t, n.metrics(), `quietbench_agent_runs_total{result="Clean"} 1`)
}

func TestSettingsThatCannotBeAppliedFailTheRun(t *testing.T) {
	n := simulatedNode(t)
	for _, name := range []string{"sysctl.vm.zz_absent", "sysctl.kernel.core_pattern", "sysfs./sys/../etc/passwd"} {
		n.ask(v1alpha1.NodeTuning{Settings: v1alpha1.Settings{"sysctl.vm.swappiness": "1", name: "1"}})
		wantText(t, n.awaitPhase(v1alpha1.RunFailed).Message, name)
		n.awaitRestored()
	}
	wantText(t, n.metrics(), "quietbench_agent_apply_failures_total 3")
}

func TestReadyRunsAreInterruptedAndRestored(t *testing.T) {
	for cause, fault := range map[string]func(*node){
		"restarted": func(n *node) { lab.Check(n.t, n.Restart()) },
		"stopped":   func(n *node) { lab.Check(n.t, n.Stop()) },
		"rebooted":  func(n *node) { lab.Check(n.t, n.Reboot(n.t.Context())) },
		"expired": func(n *node) {
			n.edit(func(spec *v1alpha1.BenchNodeSpec) { spec.Hold.Expires = metav1.Now() })
		},
		"edited": func(n *node) {
			n.edit(func(spec *v1alpha1.BenchNodeSpec) { spec.Run.Settings = nil })
		},
		"swappiness was changed": func(n *node) { lab.Check(n.t, n.Write(swappiness, "33")) },
	} {
		t.Run(cause, func(t *testing.T) {
			n := readyNode(t)
			fault(n)
			wantText(t, n.awaitPhase(v1alpha1.RunInterrupted).Message, cause)
			n.awaitRestored()

			// The run stays lost, also for the next agent.
			lab.Check(t, n.Restart())
			n.edit(func(spec *v1alpha1.BenchNodeSpec) { spec.Run.Ended = true })
			wantText(t, n.awaitPhase(v1alpha1.RunInterrupted).Message, cause)
		})
	}
}

func TestAStoppedAgentDropsARunThatWasNotReady(t *testing.T) {
	n := simulatedNode(t, "--idle-window=1h")
	n.ask(tuning)
	n.awaitCondition(v1alpha1.ConditionRestored, metav1.ConditionFalse)
	lab.Check(t, n.Stop())
	if status := n.awaitRestored(); status.Run != nil {
		t.Errorf("the run is still there, so the node cannot be released: %+v", status.Run)
	}
}

func TestKilledAtAnyMoment(t *testing.T) {
	n := simulatedNode(t)
	random := rand.New(rand.NewPCG(1, 2))
	for range 12 {
		n.ask(tuning)
		time.Sleep(time.Duration(random.IntN(50_000)) * time.Microsecond)
		if random.IntN(2) == 0 {
			n.release()
			time.Sleep(time.Duration(random.IntN(5_000)) * time.Microsecond)
		}
		n.Kill()
		object, err := n.get(t.Context())
		lab.Check(t, err)
		if changed := n.Changed(); len(changed) > 0 && object.Status.Run == nil {
			t.Errorf("%v are changed, and the status shows no run", changed)
		}
		lab.Check(t, n.Start())
		n.release()
		n.await(func(s v1alpha1.BenchNodeStatus) bool { return s.Run == nil })
		n.awaitRestored()
	}
}

func TestDeletedBenchNodeIsRestoredAndMadeAgain(t *testing.T) {
	n := readyNode(t)
	lab.Check(t, shared.Client.Delete(t.Context(), &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: n.name}}))
	if status := n.awaitRestored(); status.Run != nil {
		t.Errorf("the run is still there: %+v", status.Run)
	}
}

func TestFailedRestoreIsReportedAndRetried(t *testing.T) {
	n := readyNode(t)
	file := filepath.Join(n.Dir, swappiness)
	n.end()
	lab.Check(t, os.Remove(file))
	lab.Check(t, os.Mkdir(file, 0o755))
	n.release()
	status := n.await(func(s v1alpha1.BenchNodeStatus) bool {
		return meta.FindStatusCondition(s.Conditions, v1alpha1.ConditionRestored).Reason == v1alpha1.ReasonRestoreFailed
	})
	if status.Run == nil {
		t.Error("the run was removed before the node was restored")
	}
	wantText(t, n.metrics(), `quietbench_agent_condition{condition="Restored"} 0`)

	n.ask(tuning)
	wantText(t, n.awaitPhase(v1alpha1.RunFailed).Message, "restoring", "sysctl.vm.swappiness")

	// The value as found survives both that run and a restart.
	n.Kill()
	lab.Check(t, os.Remove(file))
	lab.Check(t, n.Write(swappiness, "1"))
	lab.Check(t, n.Start())
	n.awaitRestored()
}

func TestRestoresWithoutTheAPIServer(t *testing.T) {
	expiring := readyNode(t)
	crashing := readyNode(t)
	stopping := readyNode(t)
	expiring.edit(func(spec *v1alpha1.BenchNodeSpec) {
		spec.Hold.Expires = metav1.NewTime(time.Now().Add(2 * time.Second))
	})
	expiring.await(func(v1alpha1.BenchNodeStatus) bool { return true })
	shared.APIServer.Kill()
	defer func() {
		lab.Check(t, shared.RestartAPIServer(t.Context()))
		expiring.awaitPhase(v1alpha1.RunInterrupted)
		crashing.awaitPhase(v1alpha1.RunInterrupted)
	}()
	lab.Check(t, crashing.Restart())
	lab.Check(t, stopping.Stop())
	for _, n := range []*node{expiring, crashing, stopping} {
		n.awaitValue(swappiness, "60")
	}
}

func TestDisturbances(t *testing.T) {
	n := simulatedNode(t)
	n.bind(newPod(t, "was here before"))
	own := newPod(t, "")
	n.ask(tuning, own)
	n.awaitPhase(v1alpha1.RunReady)

	n.bind(own)
	n.bind(newPod(t, "", func(p *corev1.Pod) {
		p.OwnerReferences = []metav1.OwnerReference{{
			APIVersion: "apps/v1", Kind: "DaemonSet", Name: "logs", UID: "logs", Controller: new(true),
		}}
	}))
	visitor := newPod(t, "")
	n.bind(visitor)
	lab.Check(t, shared.Client.Delete(t.Context(), visitor, client.GracePeriodSeconds(0)))
	want := []string{"pod default/" + visitor.Name + " got onto the node"}
	if diff := cmp.Diff(want, n.end().Disturbances); diff != "" {
		t.Error(diff)
	}

	// Neither the visitor nor the last run's pod counts against the next run.
	n.ask(tuning)
	n.awaitPhase(v1alpha1.RunReady)
	lab.Check(t, n.Write(swappiness, "33"))
	n.edit(func(spec *v1alpha1.BenchNodeSpec) { spec.Run.Ended = true })
	run := n.await(func(s v1alpha1.BenchNodeStatus) bool { return s.Run.Phase != v1alpha1.RunReady }).Run
	got := run.Message + strings.Join(run.Disturbances, "\n")
	if want := `setting sysctl.vm.swappiness was changed by something else: it reads "33", not "1"`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoisyNodeIsNotReadyUntilItCalmsDown(t *testing.T) {
	n := simulatedNode(t, "--idle-window=100ms")
	n.awaitCondition(v1alpha1.ConditionQuiet, metav1.ConditionTrue)
	burning, calm := context.WithCancel(t.Context())
	defer calm()
	go func() {
		for burning.Err() == nil {
			_ = n.BurnCPU(time.Second) // If it fails, so does the wait below.
			time.Sleep(5 * time.Millisecond)
		}
	}()
	n.awaitCondition(v1alpha1.ConditionQuiet, metav1.ConditionFalse)
	n.ask(tuning)
	wantText(t, n.awaitPhase(v1alpha1.RunNoisy).Message, "foreign CPU use")
	calm()
	n.awaitPhase(v1alpha1.RunReady)
	n.awaitCondition(v1alpha1.ConditionQuiet, metav1.ConditionTrue)
}

func TestBadFlagsAreRefused(t *testing.T) {
	n := simulatedNode(t)
	for flag, want := range map[string]string{
		"--node=":                         "name is not set",
		"--max-steal=101":                 "from 0 to 100",
		"--idle-window=0":                 "idle window",
		"--cgroupfs=" + n.Dir:             "measuring CPU use",
		"--state-dir=" + n.Dir + "/state": "another agent",
	} {
		agent, err := shared.StartAgent(t.Context(), n.name, lab.AgentOptions{Flags: []string{flag}})
		lab.Check(t, err)
		<-agent.Done()
		wantText(t, agent.Tail(), want)
	}
}
