package outcome

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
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

// meshed is a run whose main container has ended well, beside a proxy that keeps its pod and its Job alive.
func meshed(t *testing.T) *Run {
	p, err := plan.New(decode[v1alpha1.Benchmark](t, "spec: {workload: {template: 'a: b'}}"), plan.Context{})
	if err != nil {
		t.Fatal(err)
	}
	return &Run{
		Plan: p, Trial: decode[v1alpha1.Trial](t, "metadata: {uid: run}"), Workload: &unstructured.Unstructured{Object: map[string]any{}},
		Now: time.Date(2026, 1, 1, 0, 1, 0, 0, time.UTC),
		Pods: []*corev1.Pod{decode[corev1.Pod](t, `
metadata: {name: pod, uid: pod, annotations: {quietbench.dev/containers: main, quietbench.dev/noise-checked: "true"}}
spec: {nodeName: node, containers: [{name: proxy}, {name: main}]}
status:
  containerStatuses:
  - {name: main, state: {terminated: {exitCode: 0, startedAt: "2026-01-01T00:00:00Z", finishedAt: "2026-01-01T00:00:42Z"}}}
  - {name: proxy, state: {running: {}}}`)},
		Nodes: []Node{{"node", decode[corev1.Node](t, `status: {conditions: [{type: Ready, status: "True"}]}`), decode[v1alpha1.BenchNode](t, `
spec: {hold: {id: hold, pods: [{uid: pod}]}, run: {id: run}}
status: {backend: Agent, heartbeat: "2026-01-01T00:00:00Z", run: {id: run, phase: Ready}}`)}},
	}
}

func TestEnded(t *testing.T) {
	for want, change := range map[string]func(*Run){
		"Succeeded ":            func(*Run) {},
		"Failed WorkloadFailed": func(r *Run) { r.Pods[0].Status.ContainerStatuses[0].State.Terminated.ExitCode = 1 },
		"Failed NotReserved":    func(r *Run) { delete(r.Pods[0].Annotations, v1alpha1.AnnotationNoiseChecked) },
		"Failed SettingFailed":  func(r *Run) { r.Pods[0].Status.Reason = "SysctlForbidden" },
		"Disturbed NodeLost":    func(r *Run) { r.Nodes[0].Bench.Spec.Hold.Pods = nil },
		"Disturbed Interrupted": func(r *Run) { r.Nodes[0].Bench.Status.Run.Phase = v1alpha1.RunInterrupted },
	} {
		run := meshed(t)
		change(run)
		if got := run.Ended(); got == nil || fmt.Sprintf("%s %s", got.Outcome, got.Reason) != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestAnInjectedContainerIsReportedAndItsLogIsNotRead(t *testing.T) {
	run := meshed(t)
	reading, err := run.Read(strings.NewReader("no tool that anyone knows\n"))
	if err != nil || reading.Parser != "none" || reading.Metrics[0].Value != 42 {
		t.Errorf("without a known tool the reading is %+v (%v), want the duration", reading, err)
	}
	proxy, logs := run.Record(*run.Ended(), reading).Containers[0], run.Logs()
	if !proxy.Injected || len(logs) != 1 || logs[0].Container != "main" || len(run.Unclosed()) != 1 {
		t.Errorf("the proxy is %+v, the logs are %v, and %d nodes are to be closed", proxy, logs, len(run.Unclosed()))
	}
}

func TestAJobThatAProxyStallsGivesNoNumber(t *testing.T) {
	run := meshed(t)
	run.Workload.Object["spec"] = map[string]any{"completions": int64(4), "parallelism": int64(1), "template": map[string]any{}}
	if got := run.Ended(); got != nil {
		t.Errorf("while more pods may come, the verdict is %+v", got)
	}
	run.Now = run.Now.Add(startPatience)
	run.Nodes[0].Bench.Status.Heartbeat.Time = run.Now
	if got := run.Ended(); got == nil || got.Outcome != v1alpha1.OutcomeFailed || !strings.Contains(got.Message, "1 of 4 pods ran, because container proxy") {
		t.Errorf("the verdict is %+v", got)
	}
}

func TestAPodThatIsYetToComeIsWaitedFor(t *testing.T) {
	run := meshed(t)
	run.Workload.Object["spec"] = map[string]any{"completions": int64(2), "template": map[string]any{}}
	run.Pods[0].Status.ContainerStatuses = run.Pods[0].Status.ContainerStatuses[1:]
	if got := run.Ended(); got != nil {
		t.Errorf("with no container ended, the verdict is %+v", got)
	}
}

func TestANativeSidecarIsReported(t *testing.T) {
	run := meshed(t)
	run.Pods[0].Spec.InitContainers = *decode[[]corev1.Container](t, "[{name: setup}, {name: mesh, restartPolicy: Always}]")
	run.Pods[0].Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "mesh", ImageID: "digest"}}
	if got := run.containerRecords(); len(got) != 3 || got[2].Name != "mesh" || !got[2].Injected || got[2].ImageID != "digest" {
		t.Errorf("the containers are %+v", got)
	}
}

func TestALimitNeedsItsMetric(t *testing.T) {
	run := meshed(t)
	run.Plan.Parser.Custom = []v1alpha1.CustomMetric{{Name: "rate", Regex: `rate (\d+)`}, {Name: "size", Regex: `size (\d+)`}, {Name: "p99", Regex: `p99 (\d+)`}}
	for name, want := range map[string]string{
		"p99":  "rate p99 size <nil>",
		"rate": "rate size p99 <nil>",
		"p98":  "no metric matches spec.tuning.limits[0].metric",
	} {
		run.Plan.Search = &plan.Search{Tuning: v1alpha1.Tuning{Limits: []v1alpha1.Limit{{Metric: v1alpha1.MetricSelector{Name: name}}}}}
		reading, err := run.Read(strings.NewReader("rate 1\nsize 2\np99 3\n"))
		var got string
		for _, metric := range reading.Metrics {
			got += metric.Name + " "
		}
		if got += fmt.Sprint(err); !strings.HasPrefix(got, want) {
			t.Errorf("a limit on %s gives %s, want %s", name, got, want)
		}
	}
}

func TestOnlyAnObstacleThatLastsFailsATrial(t *testing.T) {
	run, quota := meshed(t), Failed(v1alpha1.ReasonWorkloadRefused, "exceeded quota")
	for i, step := range []struct{ obstacle, want *Verdict }{{quota, nil}, {quota, nil}, {nil, nil}, {quota, nil}, {quota, nil}, {quota, quota}} {
		run.Now, run.Obstacle = run.Now.Add(3*time.Minute), step.obstacle
		got := run.BlockedTooLong()
		if run.Trial.Status = run.Progress(); got != step.want || (run.Trial.Status.Message == quota.Message) != (step.obstacle != nil) {
			t.Errorf("step %d: the verdict is %+v, and the message %q", i, got, run.Trial.Status.Message)
		}
	}
}
