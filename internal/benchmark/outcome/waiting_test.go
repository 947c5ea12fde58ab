package outcome

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// step lets time pass and does what the planner does. It describes how the trial has ended, or else why it waits.
func step(o *Observation, elapsed time.Duration) string {
	o.Now = o.Now.Add(elapsed)
	for _, node := range o.Nodes {
		node.Bench.Status.Heartbeat.Time = o.Now
		node.Bench.Spec.Hold.Expires.Time = o.Now.Add(24 * time.Hour)
	}
	if end := o.Termination(); end != nil {
		return describe(end)
	}
	o.Blocker = o.StartBlocker()
	if end := o.BlockedTooLong(); end != nil {
		return describe(end)
	}
	o.Trial.Status = o.Progress()
	return o.Trial.Status.Reason + ": " + o.Trial.Status.Message
}

func wantStep(t *testing.T, o *Observation, elapsed time.Duration, want string) {
	t.Helper()
	if got := step(o, elapsed); !strings.HasPrefix(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestTimeInAQueueDoesNotCount(t *testing.T) {
	for name, spec := range map[string]map[string]any{
		"a Job":     {"suspend": true},
		"an MPIJob": {"runPolicy": map[string]any{"suspend": true}},
	} {
		t.Run(name, func(t *testing.T) {
			o := meshed(t)
			// The server runs, so the trial has started.
			o.Pods[0].Labels = map[string]string{v1alpha1.LabelRole: plan.ServerRole}
			o.Workload.SetCreationTimestamp(metav1.NewTime(o.Now))
			o.Workload.SetLabels(map[string]string{labelKueueQueue: "team"})
			o.Workload.Object["spec"] = spec
			wantStep(t, o, 0, "Queued: the Job waits in the queue team")
			wantStep(t, o, 2*time.Hour, "Queued")
			delete(o.Workload.Object, "spec")
			wantStep(t, o, time.Second, ": ")
			wantStep(t, o, podCreationTimeout, "SlowStart: the Job has no pod yet (the trial ends if this lasts 5m0s)")
			wantStep(t, o, time.Second, "Failed WorkloadRefused: no pod appeared")
		})
	}
}

func TestAGatedPodIsQueued(t *testing.T) {
	o := meshed(t)
	o.Nodes = nil
	o.Pods = []*corev1.Pod{decode[corev1.Pod](t, "{metadata: {name: pod}, spec: {schedulingGates: [{name: admission}]}}")}
	wantStep(t, o, time.Hour, "Queued: pod pod waits at the scheduling gate admission")
}

func TestAPodAtOurOwnGateWaitsForANode(t *testing.T) {
	o := meshed(t)
	o.Nodes = nil
	o.Pods = []*corev1.Pod{decode[corev1.Pod](t, "{metadata: {name: pod}, spec: {schedulingGates: [{name: quietbench.dev/queue}]}}")}
	wantStep(t, o, 0, ": pod pod waits its turn for a held node")
}

func TestAPullGetsASecondTry(t *testing.T) {
	o := meshed(t)
	wait := func(container int, reason string) {
		o.Pods[0].Status.ContainerStatuses[container].State = corev1.ContainerState{
			Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: "timeout"},
		}
	}
	wait(0, "ContainerCreating")
	wantStep(t, o, 0, ": ")
	wait(0, "ErrImagePull")
	wantStep(t, o, 10*time.Minute, "SlowStart: container main in pod pod has not started: ErrImagePull: timeout")
	wait(0, "ImagePullBackOff")
	wantStep(t, o, time.Second, "ImagePullBackOff: container main in pod pod waits for another try")
	// This is the other container's first error.
	wait(1, "ErrImagePull")
	wantStep(t, o, 10*time.Minute, "ImagePullBackOff: container main")
	wait(0, "ErrImagePull")
	wantStep(t, o, time.Second, "Failed WorkloadFailed: container main cannot start: ErrImagePull: timeout")
}

// trained is a PyTorchJob that succeeded 18 seconds ago by its master, and whose worker still runs.
func trained(t *testing.T) (o *Observation, worker *corev1.ContainerState) {
	o = meshed(t)
	benchmark := decode[v1alpha1.Benchmark](t, "spec: {workload: {kind: pytorchjob, container: main, template: 'a: b'}}")
	var err error
	if o.Plan, err = plan.New(benchmark, plan.Inputs{}); err != nil {
		t.Fatal(err)
	}
	if o.Workload, err = o.Plan.Kind.New(map[string]any{}); err != nil {
		t.Fatal(err)
	}
	o.Workload.Object["status"] = *decode[map[string]any](t, `conditions: [{type: Succeeded, status: "True"}]`)
	pod := o.Pods[0].DeepCopy()
	pod.Name = "worker"
	pod.Status.ContainerStatuses[0].State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	o.Pods = append(o.Pods, pod)
	return o, &pod.Status.ContainerStatuses[0].State
}

func TestAWorkerThatOutlastsItsMaster(t *testing.T) {
	for want, c := range map[string]struct {
		ended *corev1.ContainerStateTerminated
		logs  int
	}{
		"Succeeded : ":          {ended: &corev1.ContainerStateTerminated{}, logs: 2},
		"Failed WorkloadFailed": {ended: &corev1.ContainerStateTerminated{ExitCode: 1}, logs: 2},
		"Succeeded LogsLeftOut: these pods still ran 1m0s after the others, and their logs do not count: worker": {logs: 1},
	} {
		o, worker := trained(t)
		wantStep(t, o, 0, ": ")
		if c.ended != nil {
			*worker = corev1.ContainerState{Terminated: c.ended}
		}
		wantStep(t, o, stragglerTimeout, want)
		if logs := o.Logs(); len(logs) != c.logs {
			t.Errorf("%s: the logs are %v", want, logs)
		}
	}
}

func TestARetryInANewPodGivesNoNumber(t *testing.T) {
	o := meshed(t)
	o.Workload.Object["status"] = *decode[map[string]any](t, `conditions: [{type: Complete, status: "True"}]`)
	first := o.Pods[0].DeepCopy()
	first.Status.ContainerStatuses[0].State.Terminated.ExitCode = 3
	o.Pods = append(o.Pods, first)
	wantStep(t, o, 0, "Failed WorkloadFailed: container main exited with 3")
}

func TestANodesZoneAndUnverifiedSettingsAreRecorded(t *testing.T) {
	o := meshed(t)
	o.Nodes[0].Object.Labels = map[string]string{corev1.LabelTopologyZone: "east"}
	o.Nodes[0].Bench.Status.Run.Phase = v1alpha1.RunClosed
	o.Nodes[0].Bench.Status.Run.SettingsUnverified = true
	if got := o.nodeRecords()[0]; got.Zone != "east" || !got.SettingsUnverified {
		t.Errorf("the record is %+v", got)
	}
}

func TestATrialOnlyWaitsItsTurnWhileNoTimeLimitRuns(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Observation)
		want   bool
	}{
		"a pod without a node": {change: func(*Observation) {}, want: true},
		"no pod yet":           {change: func(o *Observation) { o.Pods = nil }},
		"no workload yet":      {change: func(o *Observation) { o.Workload = nil }},
		"a blocker":            {change: func(o *Observation) { o.Blocker = &Termination{} }},
		"started":              {change: func(o *Observation) { o.Trial.Status.StartTime = new(metav1.NewMicroTime(o.Now)) }},
		"in a queue": {want: true, change: func(o *Observation) {
			o.Pods = nil
			o.Workload.Object["spec"] = map[string]any{"suspend": true}
		}},
	} {
		observed := meshed(t)
		observed.Workload.SetCreationTimestamp(metav1.NewTime(observed.Now))
		observed.Pods = []*corev1.Pod{{}}
		observed.Nodes = nil
		c.change(observed)
		if got := observed.OnlyWaitsItsTurn(); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
