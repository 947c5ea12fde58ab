package outcome

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/node/noise"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func describe(end *Termination) string {
	if end == nil {
		return "not ended"
	}
	return fmt.Sprintf("%s %s: %s", end.Outcome, end.Reason, end.Message)
}

func evict(message string) func(*Observation) {
	return func(o *Observation) {
		o.Pods[0].Status.Phase = corev1.PodFailed
		o.Pods[0].Status.Reason = "Evicted"
		o.Pods[0].Status.Message = message
	}
}

// deleteAfterAMinute has a Job with this deadline, whose pod is being deleted a minute after the Job was made.
func deleteAfterAMinute(o *Observation, deadlineSeconds int64) {
	o.Workload.Object["spec"] = map[string]any{"activeDeadlineSeconds": deadlineSeconds}
	o.Workload.SetCreationTimestamp(metav1.NewTime(o.Now.Add(-time.Minute)))
	o.Pods[0].DeletionTimestamp = new(metav1.NewTime(o.Now))
}

func TestWhoIsToBlame(t *testing.T) {
	for want, change := range map[string]func(*Observation){
		"Failed Restarted: container main in pod pod restarted after it exited with 137 (OOMKilled)": func(o *Observation) {
			main := &o.Pods[0].Status.ContainerStatuses[0]
			main.RestartCount = 1
			main.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"}
		},
		"Disturbed Interrupted: injected container proxy": func(o *Observation) {
			o.Pods[0].Status.ContainerStatuses[1].RestartCount = 1
		},
		"Failed Evicted: pod pod was evicted for its own use: The node": evict(
			"The node was low on resource: memory. Container main was using 9Gi, request is 1Gi, has larger consumption"),
		"Failed Evicted: pod pod was evicted for its own use: Usage": evict(
			`Usage of EmptyDir volume "data" exceeds the limit "1Mi". `),
		"Failed Evicted: pod pod was evicted for its own use: Container": evict(
			`Container main exceeded its local ephemeral storage limit "1Mi". `),
		"Disturbed Interrupted: pod pod was evicted: The node was low": evict("The node was low on resource: memory. "),
		"Failed DeadlineExceeded: pod pod ran longer": func(o *Observation) {
			o.Pods[0].Status.Reason = "DeadlineExceeded"
		},
		"Failed DeadlineExceeded: the Job was active longer than its activeDeadlineSeconds (1m0s)": func(o *Observation) {
			deleteAfterAMinute(o, 60)
		},
		"Disturbed Interrupted: pod pod was deleted": func(o *Observation) { deleteAfterAMinute(o, 61) },
		"Disturbed Interrupted: the Job's activeDeadlineSeconds (1m0s) passed while it waited": func(o *Observation) {
			deleteAfterAMinute(o, 60)
			o.Pods[0].Spec.NodeName = ""
			o.Nodes = nil
		},
		"Disturbed NodeLost: node node has rebooted": func(o *Observation) {
			o.Nodes[0].Object.Status.NodeInfo.BootID = "next"
		},
		"Disturbed NodeLost: node node lost container": func(o *Observation) {
			o.Pods[0].Status.ContainerStatuses[0].State.Terminated = &corev1.ContainerStateTerminated{Reason: "Unknown", ExitCode: 255}
		},
		"Disturbed HoldExpired": func(o *Observation) {
			o.Trial.Status.Hold = v1alpha1.HoldReference{ID: "hold", Expires: metav1.NewTime(o.Now)}
		},
		"Disturbed Interrupted: pod copy got onto node node": func(o *Observation) {
			o.Copies = []*corev1.Pod{decode[corev1.Pod](t, "{metadata: {name: copy}, spec: {nodeName: node}}")}
		},
		"Succeeded": func(o *Observation) {
			o.Copies = []*corev1.Pod{decode[corev1.Pod](t, "{metadata: {name: copy}, spec: {nodeName: other}}")}
		},
	} {
		observed := meshed(t)
		change(observed)
		if got := describe(observed.Termination()); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestThrottlingAloneCountsAgainstTheVariant(t *testing.T) {
	run := noise.NewAccumulator(noise.Sample{})
	run.Add(noise.Sample{Throttling: map[string]noise.Throttling{"main": {Periods: 100, Throttled: 50}}}, true)
	_, exceeded := run.Evaluate(nil, noise.Level{}, noise.Limits{Throttled: 10})
	throttling := strings.Join(exceeded, "")
	for want, disturbances := range map[string][]string{
		"Failed Throttled: node node: " + throttling: {throttling},
		"Disturbed Noise": {"CPU steal was 9 percent (the limit is 5)", throttling},
	} {
		observed := meshed(t)
		observed.Nodes[0].Bench.Status.Run.Phase = v1alpha1.RunClosed
		observed.Nodes[0].Bench.Status.Run.Disturbances = disturbances
		end := observed.Noise()
		if got := describe(end); !strings.HasPrefix(got, want) {
			t.Fatalf("got %s, want %s", got, want)
		}
		status := observed.FinalStatus(*end, ParsedLog{Metrics: []v1alpha1.Metric{{Value: 1}}})
		if status.Outcome == v1alpha1.OutcomeFailed && len(status.Metrics) > 0 {
			t.Error("a failed trial has a number")
		}
		observed.Plan.Benchmark.Spec.AllowThrottling = true
		if allowed := observed.Noise(); (allowed == nil) != (end.Outcome == v1alpha1.OutcomeFailed) {
			t.Errorf("with allowThrottling, %q gave %s", disturbances, describe(allowed))
		}
	}
}
