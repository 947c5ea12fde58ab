package workload_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/benchmark/workload"
)

// documented is a kind as its operator's API describes it.
type documented struct {
	// spec has a %s for each pod template.
	spec                      string
	active, succeeded, failed string
	// result and other are pods' metadata, with and without the result in their logs.
	result, other string
}

func conditions(types ...string) string {
	text := `{conditions: [{type: Suspended, status: "False"}`
	for _, name := range types {
		text += fmt.Sprintf(`, {type: %s, status: "True"}`, name)
	}
	return text + "]}"
}

func training(field string) documented {
	return documented{
		spec:      "{" + field + ": {Worker: {replicas: 2, template: %s}}}",
		active:    conditions("Created", "Running"),
		succeeded: conditions("Created", "Succeeded"),
		failed:    conditions("Created", "Failed"),
	}
}

var documentedKinds = map[string]documented{
	"job": {
		spec:      "{completionMode: Indexed, completions: 2, template: %s}",
		active:    conditions("SuccessCriteriaMet"),
		succeeded: conditions("SuccessCriteriaMet", "Complete"),
		failed:    conditions("FailureTarget"),
	},
	"pod": {
		spec:      "{containers: [{name: main}]}",
		active:    "{phase: Running}",
		succeeded: "{phase: Succeeded}",
		failed:    "{phase: Failed}",
	},
	"jobset": {
		spec:      "{replicatedJobs: [{name: a, template: {spec: {template: %s}}}]}",
		active:    conditions("StartupPolicyCompleted"),
		succeeded: conditions("Completed"),
		failed:    conditions("Failed"),
	},
	"mpijob": {
		spec:      "{mpiReplicaSpecs: {Launcher: {template: %s}}}",
		active:    conditions("Created", "Running"),
		succeeded: conditions("Created", "Succeeded"),
		failed:    conditions("Created", "Failed"),
		result:    "{labels: {training.kubeflow.org/job-role: launcher}}",
		other:     "{labels: {training.kubeflow.org/job-role: worker}}",
	},
	"pytorchjob": training("pytorchReplicaSpecs"),
	"tfjob": {
		spec:      "{tfReplicaSpecs: {Worker: {replicas: 2, template: %s}}}",
		active:    conditions("Created", "Running"),
		succeeded: conditions("Created", "Succeeded"),
		failed:    conditions("Created", "Failed"),
		result:    "{labels: {training.kubeflow.org/replica-type: worker}}",
		other:     "{labels: {training.kubeflow.org/replica-type: ps}}",
	},
	"xgboostjob": training("xgbReplicaSpecs"),
	"paddlejob":  training("paddleReplicaSpecs"),
	"jaxjob":     training("jaxReplicaSpecs"),
	"trainjob": {
		spec:      "{runtimeRef: {name: torch}}",
		active:    conditions(),
		succeeded: conditions("Complete"),
		failed:    conditions("Failed"),
		result:    "{labels: {jobset.sigs.k8s.io/replicatedjob-name: node}}",
		other:     "{labels: {jobset.sigs.k8s.io/replicatedjob-name: dataset-initializer}}",
	},
	"benchmark-operator": {
		spec:      "{workload: {name: fio_distributed}}",
		active:    "{state: Clients Running}",
		succeeded: "{state: Complete}",
		failed:    "{state: Failed}",
		result:    "{name: fio-client-0a1b2c3d-x7k2p}",
		other:     "{name: fio-prefill-0a1b2c3d-x7k2p}",
	},
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestBuiltinKindsReadTheirDocumentedStatus(t *testing.T) {
	for _, source := range workload.Builtin() {
		t.Run(source.Name, func(t *testing.T) {
			want, ok := documentedKinds[source.Name]
			kind, err := workload.Compile(&source)
			if !ok || err != nil {
				t.Fatalf("documented: %t; %v", ok, err)
			}
			for status, state := range map[string]workload.State{
				"null":         workload.Active,
				want.active:    workload.Active,
				want.succeeded: workload.Succeeded,
				want.failed:    workload.Failed,
			} {
				object := &unstructured.Unstructured{Object: decode[map[string]any](t, "status: "+status)}
				if got, _ := kind.StateOf(object); got != state {
					t.Errorf("status %s gives state %d, not %d", status, got, state)
				}
			}
			for metadata, counts := range map[string]bool{want.result: true, want.other: want.other == ""} {
				if kind.CountsLogOf(decode[*corev1.Pod](t, "metadata: "+metadata)) != counts {
					t.Errorf("whether the log of %s counts should be %t", metadata, counts)
				}
			}

			spec := strings.ReplaceAll(want.spec, "%s", "{spec: {containers: [{name: main}]}}")
			object, err := kind.New(decode[map[string]any](t, spec))
			if err != nil {
				t.Fatal(err)
			}
			found := 0
			err = kind.EachPod(object, func(_ string, pod *corev1.PodTemplateSpec) error {
				found += len(pod.Spec.Containers)
				return nil
			})
			if err != nil || found != len(source.Spec.PodTemplates) {
				t.Errorf("found %d pod templates: %v", found, err)
			}
		})
	}
}

func objectOf(t *testing.T, name, spec string) (*workload.Kind, *unstructured.Unstructured) {
	t.Helper()
	source, err := workload.Find(name, nil)
	utilruntime.Must(err)
	kind, err := workload.Compile(source)
	utilruntime.Must(err)
	var fields map[string]any
	utilruntime.Must(utilyaml.Unmarshal([]byte(spec), &fields))
	object, err := kind.New(fields)
	if err != nil {
		t.Fatal(err)
	}
	return kind, object
}

func TestAJobCannotRetryByItself(t *testing.T) {
	const job = "{backoffLimit: 6, backoffLimitPerIndex: 6, maxFailedIndexes: 6, ttlSecondsAfterFinished: 6, " +
		"podFailurePolicy: {rules: [{action: Ignore}]}}"
	for name, spec := range map[string]string{"job": job, "jobset": "replicatedJobs: [{template: {spec: " + job + "}}]"} {
		_, object := objectOf(t, name, spec)
		got := fmt.Sprint(object.Object["spec"])
		if !strings.Contains(got, "map[backoffLimit:0 template:map[spec:map[restartPolicy:Never]]]") {
			t.Errorf("the %s is %s", name, got)
		}
	}
}

func TestAnMPILauncherWaitsForItsWorkers(t *testing.T) {
	_, object := objectOf(t, "mpijob", "launcherCreationPolicy: AtStartup")
	if got, _, _ := unstructured.NestedString(object.Object, "spec", "launcherCreationPolicy"); got != "WaitForWorkersReady" {
		t.Errorf("the policy is %q", got)
	}
}

func TestATrainingJobKeepsItsWorkers(t *testing.T) {
	for _, name := range []string{"pytorchjob", "tfjob", "xgboostjob", "paddlejob", "jaxjob"} {
		if _, object := objectOf(t, name, "runPolicy: {cleanPodPolicy: All}"); !workload.LeavesPodsRunning(object) {
			t.Errorf("the %s is %v", name, object)
		}
	}
}

func TestPodCount(t *testing.T) {
	for _, c := range []struct {
		kind, spec string
		want       int
	}{
		{kind: "pod", spec: "{}", want: 1},
		{kind: "job", spec: "{}", want: 1},
		{kind: "job", spec: "{parallelism: 3}", want: 3},
		{kind: "job", spec: "{parallelism: 1, completions: 4}", want: 4},
		{kind: "jobset", spec: "replicatedJobs: [{replicas: 2, template: {spec: {completions: 3}}}, {}]", want: 7},
		{kind: "mpijob", spec: "mpiReplicaSpecs: {Launcher: {template: {}}, Worker: {replicas: 2, template: {}}}", want: 3},
		{kind: "trainjob", spec: "{}", want: 0},
	} {
		if kind, object := objectOf(t, c.kind, c.spec); kind.PodCount(object) != c.want {
			t.Errorf("%+v: got %d", c, kind.PodCount(object))
		}
	}
}
