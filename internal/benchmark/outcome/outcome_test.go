package outcome

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func decode[T any](t *testing.T, text string) *T {
	t.Helper()
	object := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), object); err != nil {
		t.Fatal(err)
	}
	return object
}

// meshed is a trial whose main container has ended well, beside a proxy that keeps its pod and its Job alive.
func meshed(t *testing.T) *Observation {
	p, err := plan.New(decode[v1alpha1.Benchmark](t, "spec: {workload: {template: 'a: b'}}"), plan.Inputs{})
	if err != nil {
		t.Fatal(err)
	}
	return &Observation{
		Plan:     p,
		Trial:    decode[v1alpha1.Trial](t, "metadata: {uid: run}"),
		Workload: &unstructured.Unstructured{Object: map[string]any{}},
		Now:      time.Date(2026, 1, 1, 0, 1, 0, 0, time.UTC),
		Pods: []*corev1.Pod{decode[corev1.Pod](t, `
metadata: {name: pod, uid: pod, annotations: {quietbench.dev/containers: main, quietbench.dev/noise-checked: "true"}}
spec: {nodeName: node, containers: [{name: proxy}, {name: main}]}
status:
  containerStatuses:
  - name: main
    state: {terminated: {exitCode: 0, startedAt: "2026-01-01T00:00:00Z", finishedAt: "2026-01-01T00:00:42Z"}}
  - {name: proxy, state: {running: {}}}`)},
		Nodes: []Node{{
			Name:   "node",
			Object: decode[corev1.Node](t, `status: {conditions: [{type: Ready, status: "True"}]}`),
			Bench: decode[v1alpha1.BenchNode](t, `
spec: {hold: {id: hold, pods: [{uid: pod}]}, run: {id: run}}
status: {backend: Agent, heartbeat: "2026-01-01T00:00:00Z", run: {id: run, phase: Ready}}`),
		}},
	}
}

func TestTermination(t *testing.T) {
	for want, change := range map[string]func(*Observation){
		"Succeeded ":            func(*Observation) {},
		"Failed WorkloadFailed": func(o *Observation) { o.Pods[0].Status.ContainerStatuses[0].State.Terminated.ExitCode = 1 },
		"Failed NotReserved":    func(o *Observation) { delete(o.Pods[0].Annotations, v1alpha1.AnnotationNoiseChecked) },
		"Failed SettingFailed":  func(o *Observation) { o.Pods[0].Status.Reason = "SysctlForbidden" },
		"Disturbed NodeLost":    func(o *Observation) { o.Nodes[0].Bench.Spec.Hold.Pods = nil },
		"Disturbed Interrupted": func(o *Observation) { o.Nodes[0].Bench.Status.Run.Phase = v1alpha1.RunInterrupted },
	} {
		observed := meshed(t)
		change(observed)
		if got := observed.Termination(); got == nil || fmt.Sprintf("%s %s", got.Outcome, got.Reason) != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestAnInjectedContainerIsReportedAndItsLogIsNotRead(t *testing.T) {
	observed := meshed(t)
	parsed, err := observed.ParseLog(strings.NewReader("no tool that anyone knows\n"), nil)
	if err != nil || parsed.Parser != "none" || parsed.Metrics[0].Value != 42 {
		t.Errorf("without a known tool the parsed is %+v (%v), want the duration", parsed, err)
	}
	proxy := observed.FinalStatus(*observed.Termination(), parsed).Containers[0]
	logs := observed.Logs()
	awaited := observed.AwaitingReadBack()
	if !proxy.Injected || len(logs) != 1 || logs[0].Container != "main" || len(awaited) != 1 {
		t.Errorf("the proxy is %+v, the logs are %v, and %d nodes are to be read back", proxy, logs, len(awaited))
	}
}

func TestAJobThatAProxyStallsGivesNoNumber(t *testing.T) {
	observed := meshed(t)
	observed.Workload.Object["spec"] = map[string]any{
		"completions": int64(4), "parallelism": int64(1), "template": map[string]any{},
	}
	if got := observed.Termination(); got != nil {
		t.Errorf("while more pods may come, the termination is %+v", got)
	}
	observed.Now = observed.Now.Add(containerStartTimeout)
	observed.Nodes[0].Bench.Status.Heartbeat.Time = observed.Now
	got := observed.Termination()
	const want = "1 of 4 pods ran, because container proxy"
	if got == nil || got.Outcome != v1alpha1.OutcomeFailed || !strings.Contains(got.Message, want) {
		t.Errorf("the termination is %+v", got)
	}
}

func TestOnlyAPlainJobOfOnePodSucceedsBeforeItsControllerSaysSo(t *testing.T) {
	for spec, want := range map[string]bool{
		`{"template": {}}`: true,
		`{"template": {}, "completions": 1, "parallelism": 1}`: true,
		`{"template": {}, "completions": 2, "parallelism": 1}`: false,
		`{"template": {}, "parallelism": 2}`:                   false,
		`{"template": {}, "activeDeadlineSeconds": 60}`:        false,
	} {
		observed := meshed(t)
		observed.Workload = decode[unstructured.Unstructured](t, `{"apiVersion": "batch/v1", "kind": "Job", "spec": `+spec+"}")
		status := &observed.Pods[0].Status
		status.Phase = corev1.PodSucceeded
		status.ContainerStatuses = status.ContainerStatuses[:1]
		if got := observed.Termination(); (got != nil && got.Outcome == v1alpha1.OutcomeSucceeded) != want {
			t.Errorf("%s: the termination is %+v", spec, got)
		}
		observed.Pods[0].DeletionTimestamp = new(metav1.NewTime(observed.Now))
		if got := observed.Termination(); got != nil && got.Outcome == v1alpha1.OutcomeSucceeded {
			t.Errorf("%s: a pod that was told to stop ends the trial with %+v", spec, got)
		}
	}
}

func TestAPodThatIsYetToComeIsWaitedFor(t *testing.T) {
	observed := meshed(t)
	observed.Workload.Object["spec"] = map[string]any{"completions": int64(2), "template": map[string]any{}}
	observed.Pods[0].Status.ContainerStatuses = observed.Pods[0].Status.ContainerStatuses[1:]
	if got := observed.Termination(); got != nil {
		t.Errorf("with no container ended, the termination is %+v", got)
	}
}

func TestANativeSidecarIsReported(t *testing.T) {
	observed := meshed(t)
	const initContainers = "[{name: setup}, {name: mesh, restartPolicy: Always}]"
	observed.Pods[0].Spec.InitContainers = *decode[[]corev1.Container](t, initContainers)
	observed.Pods[0].Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "mesh", ImageID: "digest"}}
	got := observed.containerRecords()
	if len(got) != 3 || got[2].Name != "mesh" || !got[2].Injected || got[2].ImageID != "digest" {
		t.Errorf("the containers are %+v", got)
	}
}

func TestALimitNeedsItsMetric(t *testing.T) {
	observed := meshed(t)
	observed.Plan.Parser.Custom = []v1alpha1.CustomMetric{
		{Name: "rate", Regex: `rate (\d+)`},
		{Name: "size", Regex: `size (\d+)`},
		{Name: "p99", Regex: `p99 (\d+)`},
	}
	for name, want := range map[string]string{
		"p99":  "rate p99 size <nil>",
		"rate": "rate size p99 <nil>",
		"p98":  "no metric matches spec.tuning.limits[0].metric",
	} {
		limit := v1alpha1.Limit{Metric: v1alpha1.MetricSelector{Name: name}}
		observed.Plan.Search = &plan.Search{Tuning: v1alpha1.Tuning{Limits: []v1alpha1.Limit{limit}}}
		parsed, err := observed.ParseLog(strings.NewReader("rate 1\nsize 2\np99 3\n"), nil)
		var got string
		for _, metric := range parsed.Metrics {
			got += metric.Name + " "
		}
		got += fmt.Sprint(err)
		if !strings.HasPrefix(got, want) {
			t.Errorf("a limit on %s gives %s, want %s", name, got, want)
		}
	}
}

func TestOnlyABlockerThatLastsFailsATrial(t *testing.T) {
	observed := meshed(t)
	quota := Failed(v1alpha1.ReasonWorkloadRefused, "exceeded quota")
	for i, step := range []struct{ blocker, want *Termination }{
		{blocker: quota}, {blocker: quota}, {}, {blocker: quota}, {blocker: quota}, {blocker: quota, want: quota},
	} {
		observed.Now = observed.Now.Add(3 * time.Minute)
		observed.Blocker = step.blocker
		got := observed.BlockedTooLong()
		observed.Trial.Status = observed.Progress()
		showsBlocker := observed.Trial.Status.Message == "exceeded quota (the trial ends if this lasts 5m0s)"
		if got != step.want || showsBlocker != (step.blocker != nil) {
			t.Errorf("step %d: the termination is %+v, and the message %q", i, got, observed.Trial.Status.Message)
		}
	}
}
