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

func TestWhatKeepsAPodFromStarting(t *testing.T) {
	refused := Warning{Kind: "Job", Reason: "FailedCreate", Message: "exceeded quota"}
	unmounted := Warning{Kind: "Pod", UID: "pod", Reason: "FailedMount", Message: `secret "s" not found`}
	harmless := Warning{Kind: "Pod", UID: "pod", Reason: "DNSConfigForming"}
	noPod := func(o *Observation) { o.Pods, o.Nodes = nil, nil }
	waiting := func(reason, message string) func(*Observation) {
		return func(o *Observation) {
			state := corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
			o.Pods[0].Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", State: state}}
		}
	}
	unscheduled := func(message string) func(*Observation) {
		return func(o *Observation) {
			o.Nodes = nil
			o.Pods[0].Spec.NodeName = ""
			o.Pods[0].Status = corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodScheduled, Message: message}}}
		}
	}
	creating := waiting("ContainerCreating", "")
	for name, c := range map[string]struct {
		change  func(*Observation)
		warning Warning
		repeats bool
		// shown is the status after 10 seconds, and end how the trial has ended after so many whole minutes.
		shown, end string
		minutes    int
	}{
		"a pod is refused": {
			change: noPod, warning: refused, minutes: 5,
			shown: "WorkloadRefused: the Job cannot create a pod: exceeded quota (the trial ends if this lasts 5m0s)",
			end:   "Failed WorkloadRefused: the Job cannot create a pod: exceeded quota",
		},
		"a second pod is refused": {
			change: creating, warning: refused, repeats: true, minutes: 5,
			shown: "WorkloadRefused: the Job cannot create a pod", end: "Failed WorkloadRefused",
		},
		"a pod was created after the refusal": {
			change: unscheduled("busy"), warning: refused, shown: ": busy",
		},
		"a claim is missing": {
			change: unscheduled(`persistentvolumeclaim "c" not found`), minutes: 5,
			shown: `WorkloadRefused: pod pod waits for a claim: persistentvolumeclaim "c" not found`,
			end:   "Failed WorkloadRefused: pod pod waits for a claim",
		},
		"a mount keeps failing": {
			change: creating, warning: unmounted, repeats: true, minutes: 5,
			shown: `WorkloadFailed: pod pod cannot start: FailedMount: secret "s" not found`,
			end:   "Failed WorkloadFailed: pod pod cannot start: FailedMount",
		},
		"a mount failed once, and may be followed by a long pull": {
			change: creating, warning: unmounted, minutes: 60,
			shown: "WorkloadFailed: pod pod cannot start",
			end:   "Failed Timeout: the trial had not ended after 1h0m0s: pod pod has not started: FailedMount",
		},
		"a container is slow": {
			change: creating, warning: harmless, repeats: true, minutes: 60,
			shown: "SlowStart: pod pod has not started: ContainerCreating on node node",
			end:   "Failed Timeout: the trial had not ended after 1h0m0s: pod pod has not started: ContainerCreating",
		},
		"a variable's ConfigMap is missing": {
			change: waiting("CreateContainerConfigError", `configmap "m" not found`), minutes: 1,
			shown: `SlowStart: container main in pod pod has not started: CreateContainerConfigError: configmap "m"`,
			end:   "Failed WorkloadFailed: container main cannot start",
		},
		"the server is not ready": {
			change: func(o *Observation) {
				o.Workload = nil
				o.Pods[0].Labels = map[string]string{v1alpha1.LabelRole: plan.ServerRole}
			},
			shown: "SlowStart: the server's pod pod is not ready", minutes: 60,
			end: "Failed Timeout: the trial had not ended after 1h0m0s: the server's pod",
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := meshed(t)
			began := o.Now
			o.Workload.SetCreationTimestamp(metav1.NewTime(began))
			o.Pods[0].CreationTimestamp = metav1.NewTime(began)
			c.change(o)
			c.warning.LastSeen = began
			var end string
			for end == "" && o.Now.Sub(began) < 2*time.Hour {
				if c.repeats {
					c.warning.LastSeen = o.Now
				}
				o.Warnings = []Warning{c.warning}
				got := step(o, 5*time.Second)
				if o.Now.Sub(began) == 10*time.Second && !strings.HasPrefix(got, c.shown) {
					t.Errorf("the status is %q, want %q", got, c.shown)
				}
				if strings.HasPrefix(got, "Failed") {
					end = got
				}
			}
			minutes := int(o.Now.Sub(began).Minutes())
			if c.end == "" && end == "" {
				return
			}
			if !strings.HasPrefix(end, c.end) || minutes != c.minutes {
				t.Errorf("got %q after %d minutes, want %q after %d", end, minutes, c.end, c.minutes)
			}
		})
	}
}
