package protocol

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/quietbench/quietbench/internal/node/noise"
	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const window = 2 * time.Second

var (
	start  = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	tuning = v1alpha1.NodeTuning{Settings: v1alpha1.Settings{"sysctl.vm.swappiness": "1"}}
)

// machine is a Backend and a Meter for a node with one CPU.
type machine struct {
	clock *clocktesting.FakeClock
	// settings is nil while the node is as found.
	settings                       v1alpha1.Settings
	drifted                        []string
	applyErr, restoreErr, meterErr error
	restores                       int
	// used is the CPU time of everything outside pods.
	used time.Duration
}

func (m *machine) Apply(run v1alpha1.Run) error {
	m.settings = settings.OnNode(run).Settings
	return m.applyErr
}

func (m *machine) Restore() error {
	m.restores++
	if m.restoreErr == nil {
		m.settings = nil
	}
	return m.restoreErr
}

func (m *machine) ReadBack() ReadBack { return ReadBack{Values: m.settings, Drifted: m.drifted} }

func (m *machine) Machine() v1alpha1.Machine { return v1alpha1.Machine{} }

func (m *machine) Sample(sets.Set[types.UID]) (noise.Sample, error) {
	return noise.Sample{Time: m.clock.Now(), CPUs: 1, Processes: m.used}, m.meterErr
}

func (m *machine) Containers(sets.Set[types.UID]) noise.Sample {
	return noise.Sample{Time: m.clock.Now()}
}

// fixture plays the extender, the API server and the agent's loop for one Protocol.
type fixture struct {
	*testing.T
	*machine
	protocol *Protocol
	bench    *v1alpha1.BenchNode
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, machine: &machine{clock: clocktesting.NewFakeClock(start)}, bench: &v1alpha1.BenchNode{}}
	f.restart("boot")
	return f
}

func (f *fixture) restart(bootID string) {
	f.protocol = &Protocol{
		Backend:    f.machine,
		Meter:      f.machine,
		Pods:       &PodTracker{},
		Limits:     noise.Limits{ForeignCPUPercent: new(5.0)},
		IdleWindow: window,
		Clock:      f.clock,
		Status:     v1alpha1.BenchNodeStatus{BootID: bootID},
	}
	f.sync()
}

// sync steps and stores the status twice, since the protocol acts on what it has stored.
func (f *fixture) sync() {
	for range 2 {
		f.protocol.Step(f.bench)
		f.bench.Status = *f.protocol.Status.DeepCopy()
	}
}

// pass lets time go by with the CPU this busy, and steps only when the protocol has asked for it.
func (f *fixture) pass(d time.Duration, percent int) {
	const tick = 50 * time.Millisecond
	for range d / tick {
		f.clock.Step(tick)
		f.used += tick * time.Duration(percent) / 100
		if !f.clock.Now().Before(f.protocol.NextStep) {
			f.sync()
		}
	}
}

func (f *fixture) edit(change func(*v1alpha1.BenchNodeSpec)) {
	change(&f.bench.Spec)
	f.bench.Generation++
	f.sync()
}

func (f *fixture) specFor(runID string) v1alpha1.BenchNodeSpec {
	return v1alpha1.BenchNodeSpec{
		Hold: &v1alpha1.Hold{
			ID:      "hold",
			Since:   metav1.NewTime(start),
			Expires: metav1.NewTime(start.Add(time.Hour)),
			Pods:    []v1alpha1.HeldPod{{Name: "own", UID: "own"}},
		},
		Run: &v1alpha1.Run{ID: runID, Profile: "profile", NodeTuning: tuning},
	}
}

func (f *fixture) ask(runID string) {
	f.edit(func(spec *v1alpha1.BenchNodeSpec) { *spec = f.specFor(runID) })
}

func (f *fixture) end() { f.edit(func(spec *v1alpha1.BenchNodeSpec) { spec.Run.Ended = true }) }

func (f *fixture) release() {
	f.edit(func(spec *v1alpha1.BenchNodeSpec) { *spec = v1alpha1.BenchNodeSpec{} })
}

func (f *fixture) makeReady() {
	f.Helper()
	f.ask("run")
	f.pass(window, 0)
	f.wantPhase(v1alpha1.RunReady, "")
}

func (f *fixture) wantPhase(phase v1alpha1.RunPhase, message string) {
	f.Helper()
	run := f.bench.Status.Run
	if run == nil || run.Phase != phase || !strings.Contains(run.Message, message) {
		f.Fatalf("the run is %+v, want %s with %q", run, phase, message)
	}
}

func (f *fixture) reason(conditionType string) string {
	if condition := meta.FindStatusCondition(f.bench.Status.Conditions, conditionType); condition != nil {
		return condition.Reason
	}
	return ""
}

func (f *fixture) wantRestored() {
	f.Helper()
	if reason := f.reason(v1alpha1.ConditionRestored); f.settings != nil || reason != reasonAsFound {
		f.Errorf("the node has the settings %v, and Restored has the reason %s", f.settings, reason)
	}
}

func runningPod(name string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name, UID: types.UID(name)},
		Status:     corev1.PodStatus{Phase: corev1.PodRunning},
	}
}

func TestARunFromStartToRestore(t *testing.T) {
	f := newFixture(t)
	f.ask("run")
	f.pass(window-100*time.Millisecond, 0)
	f.wantPhase(v1alpha1.RunPreparing, "")
	f.pass(100*time.Millisecond, 0)
	f.wantPhase(v1alpha1.RunReady, "")
	if diff := cmp.Diff(tuning.Settings, f.bench.Status.Run.Settings); diff != "" {
		t.Errorf("the read-back differs: %s", diff)
	}

	f.end()
	f.wantPhase(v1alpha1.RunClosed, "")
	if f.settings == nil || f.bench.Status.ActiveProfile != "profile" {
		t.Error("a Closed run has lost its settings")
	}

	f.release()
	f.wantRestored()
	if status := f.bench.Status; status.Run != nil || status.ObservedGeneration != f.bench.Generation {
		t.Errorf("the free node's status is %+v", status)
	}
}

func TestNoSettingChangesUntilTheRunIsStored(t *testing.T) {
	f := newFixture(t)
	f.bench.Spec = f.specFor("run")
	for range 3 {
		f.protocol.Step(f.bench)
	}
	if f.settings != nil {
		t.Fatal("the node was tuned while the stored status showed no run")
	}
	f.sync()
	if f.settings == nil {
		t.Error("the node was not tuned")
	}
}

func TestAPodInTheNodesNamespaceGetsTheSettingsThatOthersSetThemselves(t *testing.T) {
	const name = "sysctl.net.ipv4.tcp_rmem"
	f := newFixture(t)
	f.edit(func(spec *v1alpha1.BenchNodeSpec) {
		*spec = f.specFor("run")
		spec.Run.Settings = v1alpha1.Settings{name: "1 2 3"}
		spec.Run.PodSettings = []string{name}
	})
	f.pass(window, 0)
	f.wantPhase(v1alpha1.RunReady, "")
	if len(f.settings) > 0 {
		t.Errorf("the node has %v, which no pod reads there", f.settings)
	}

	f.protocol.Pods.Record(runningPod("own"), false)
	f.pass(window, 100)
	f.edit(func(spec *v1alpha1.BenchNodeSpec) { spec.Run.PodSettings = nil })
	f.wantPhase(v1alpha1.RunPreparing, "")
	f.pass(window, 0)
	f.wantPhase(v1alpha1.RunReady, "")
	if f.settings[name] != "1 2 3" {
		t.Errorf("the node has %v", f.settings)
	}
	f.end()
	if len(f.bench.Status.Run.Disturbances) != 1 {
		t.Errorf("the noise beside the first pod was lost: %+v", f.bench.Status.Run)
	}
}

func TestRunsThatFail(t *testing.T) {
	for name, c := range map[string]struct {
		fault func(*machine)
		want  string
	}{
		"a setting is refused": {fault: func(m *machine) { m.applyErr = errors.New("refused") }, want: "refused"},
		"a setting is undone":  {fault: func(m *machine) { m.drifted = []string{"undone"} }, want: "undone"},
		"the meter fails":      {fault: func(m *machine) { m.meterErr = errors.New("gone") }, want: "cannot measure"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			c.fault(f.machine)
			f.ask("run")
			f.pass(window, 0)
			f.wantPhase(v1alpha1.RunFailed, c.want)
			f.wantRestored()
		})
	}
}

func TestReadyRunsThatAreInterrupted(t *testing.T) {
	for cause, fault := range map[string]func(*fixture){
		"the agent restarted": func(f *fixture) { f.restart("boot") },
		"the node rebooted":   func(f *fixture) { f.restart("next boot") },
		"the hold expired":    func(f *fixture) { f.pass(time.Hour, 0) },
		"settings were edited": func(f *fixture) {
			f.edit(func(spec *v1alpha1.BenchNodeSpec) { spec.Run.Settings = nil })
		},
		"a setting drifted": func(f *fixture) {
			f.drifted = []string{"a setting drifted"}
			f.pass(checkInterval, 0)
		},
		"cannot measure": func(f *fixture) {
			f.meterErr = errors.New("gone")
			f.pass(checkInterval, 0)
		},
	} {
		t.Run(cause, func(t *testing.T) {
			f := newFixture(t)
			f.makeReady()
			fault(f)
			f.wantPhase(v1alpha1.RunInterrupted, cause)
			f.wantRestored()

			f.restart(f.bench.Status.BootID)
			f.pass(window, 0)
			f.wantPhase(v1alpha1.RunInterrupted, cause)
		})
	}
}

func TestARunThatWasNotReadyBeginsAgainAfterARestart(t *testing.T) {
	f := newFixture(t)
	f.ask("run")
	f.restart("boot")
	f.pass(window, 0)
	f.wantPhase(v1alpha1.RunReady, "")
}

func TestShutdownDropsARunThatWasNotReady(t *testing.T) {
	f := newFixture(t)
	f.ask("run")
	if err := f.protocol.Shutdown(); err != nil || f.protocol.Status.Run != nil || f.settings != nil {
		t.Errorf("got %v, with the run %+v and the settings %v", err, f.protocol.Status.Run, f.settings)
	}
}

func TestAFailedRestoreKeepsTheRunAndIsRetriedEachSecond(t *testing.T) {
	f := newFixture(t)
	f.makeReady()
	f.end()
	f.restoreErr = errors.New("read-only")
	f.restores = 0
	f.release()
	f.pass(3*restoreRetryInterval, 0)
	if reason := f.reason(v1alpha1.ConditionRestored); reason != v1alpha1.ReasonRestoreFailed || f.restores != 4 {
		t.Errorf("the reason is %s after %d attempts", reason, f.restores)
	}
	f.wantPhase(v1alpha1.RunClosed, "")

	f.restoreErr = nil
	f.pass(restoreRetryInterval, 0)
	f.wantRestored()
	if f.bench.Status.Run != nil {
		t.Errorf("the run is still there: %+v", f.bench.Status.Run)
	}
}

func TestAPendingBackendIsAskedAgain(t *testing.T) {
	f := newFixture(t)
	f.protocol.Meter = nil
	f.applyErr = ErrPending
	f.ask("run")
	f.wantPhase(v1alpha1.RunPreparing, ErrPending.Error())
	f.restores = 0
	f.applyErr = nil
	f.pass(pendingInterval, 0)
	f.wantPhase(v1alpha1.RunReady, "")
	if f.restores > 0 {
		t.Error("the node was restored while its settings were being applied")
	}
}

func TestTheHeartbeatIsRenewedEachMinute(t *testing.T) {
	f := newFixture(t)
	f.protocol.Meter = nil
	f.pass(150*time.Second, 0)
	if got := f.bench.Status.Heartbeat.Sub(start); got != 2*time.Minute {
		t.Errorf("the heartbeat is %v after the start", got)
	}
}

func TestDisturbances(t *testing.T) {
	daemon := runningPod("daemon")
	daemon.OwnerReferences = []metav1.OwnerReference{{Kind: "DaemonSet", Controller: new(true)}}
	mountpoint := runningPod("mp-1")
	mountpoint.Namespace = "mount-s3"
	claim := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{}}
	for name, c := range map[string]struct {
		volumes        []corev1.Volume
		before, during *corev1.Pod
		busyPercent    int
		want           []string
	}{
		"none":                       {},
		"a pod from before the hold": {before: runningPod("earlier")},
		"a DaemonSet's pod":          {during: daemon},
		"a pod that came and went":   {during: runningPod("brief"), want: []string{"pod ns/brief got onto the node"}},
		"work outside pods": {
			busyPercent: 55,
			want: []string{
				"foreign CPU use was 50 percent (the limit is 5), from processes outside any pod or service (0.50 cores)",
			},
		},
		"a volume's helper, for a benchmark that has no volume": {
			during: mountpoint, want: []string{"pod mount-s3/mp-1 got onto the node"},
		},
		"a volume's helper": {during: mountpoint, volumes: []corev1.Volume{{VolumeSource: claim}}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			if c.before != nil {
				f.protocol.Pods.Record(c.before, false)
			}
			f.makeReady()
			own := runningPod("own")
			own.Spec.Volumes = c.volumes
			f.protocol.Pods.Record(own, false)
			f.pass(sampleInterval, 0)
			if c.during != nil {
				f.protocol.Pods.Record(c.during, true)
			}
			f.pass(10*time.Second, c.busyPercent)
			f.end()
			if diff := cmp.Diff(c.want, f.bench.Status.Run.Disturbances); diff != "" {
				t.Error(diff)
			}
		})
	}
}
