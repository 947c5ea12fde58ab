package integration

import (
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/stack"
)

// crd defines a kind with any content and no status subresource.
func crd(group, kind, plural string) []byte {
	return fmt.Appendf(nil, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[3]s.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: %[2]s, plural: %[3]s}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`, group, kind, plural)
}

func testCustomKind(s stack.T) {
	s.Must(s.CreateNamespace(s.Context(), "custom"))
	s.Must(s.Apply(s.Context(), []byte(`
{apiVersion: v1, kind: Namespace, metadata: {name: custom, labels: {quietbench.dev/mark-pods: "true"}}}
---
apiVersion: quietbench.dev/v1alpha1
kind: WorkloadKind
metadata: {name: chore}
spec: {apiVersion: example.com/v1, kind: Chore, succeeded: object.status.done, failed: "false"}`)))
	benchmark := rated(s, "chores", 1, "", "matrix: {marked: [true, false]}\ncompare: [marked]\nrepetitions: 1")
	benchmark.Namespace = "custom"
	benchmark.Spec.Workload = v1alpha1.Workload{Kind: "Chore", Template: "marked: {{ .marked }}"}
	s.Create(benchmark)
	s.AwaitPhase(benchmark, v1alpha1.BenchmarkBlocked)
	contains(s, benchmark.Status.Message, "the cluster has no Chore")
	s.Must(s.Apply(s.Context(), crd("example.com", "Chore", "chores")))

	for range 2 {
		chore := awaitNewChore(s)
		pod := stack.OrdinaryPod(chore.GetName())
		pod.Namespace = "custom"
		pod.Spec.Containers[0].Command = nil
		pod.Spec.Containers[0].Args = []string{"echo rate 9"}
		owner := []metav1.OwnerReference{*metav1.NewControllerRef(chore, chore.GroupVersionKind())}
		if chore.Object["spec"].(map[string]any)["marked"] == true {
			pod.OwnerReferences = owner
			s.Create(pod)
			awaitSucceeded(s, pod)
		} else {
			// Adopted after its creation, it is a pod that the webhook has missed.
			s.Create(pod)
			adopted := pod.DeepCopy()
			adopted.OwnerReferences = owner
			s.Must(s.Client.Patch(s.Context(), adopted, client.MergeFrom(pod)))
		}
		s.Patch(chore, "status: {done: true}")
	}
	var got []string
	for _, trial := range s.AwaitFinished(benchmark, v1alpha1.BenchmarkFailed) {
		got = append(got, fmt.Sprintf("%s %s%s", trial.Spec.Variant, trial.Status.Outcome, trial.Status.Reason))
	}
	slices.Sort(got)
	want(s, "outcomes", got, "marked=false FailedUnmarkedPod", "marked=true Succeeded")
}

func awaitNewChore(s stack.T) (chore *unstructured.Unstructured) {
	s.Helper()
	s.Eventually(func() error {
		chores := &unstructured.UnstructuredList{}
		chores.SetAPIVersion("example.com/v1")
		chores.SetKind("ChoreList")
		if err := s.Client.List(s.Context(), chores); err != nil {
			return err
		}
		for _, item := range chores.Items {
			if item.Object["status"] == nil {
				chore = &item
				return nil
			}
		}
		return errors.New("there is no new Chore")
	})
	return chore
}

func testBuilds(s stack.T) {
	s.Must(s.Apply(s.Context(), crd("build.openshift.io", "Build", "builds")))
	build := func(name, config, phase string) {
		s.Must(s.Apply(s.Context(), fmt.Appendf(nil, `
apiVersion: build.openshift.io/v1
kind: Build
metadata: {name: %[1]s}
status:
  phase: %[3]s
  config: {name: %[2]s}
  outputDockerImageReference: "registry.example:5000/app:latest"
  output: {to: {imageDigest: "sha256:%[1]s"}}`, name, config, phase)))
	}
	benchmark := rated(s, "built", 1, "echo rate 1 {{ .build }}", "buildConfigs: [app]\nrepetitions: 1")
	s.Create(benchmark)
	s.AwaitPhase(benchmark, v1alpha1.BenchmarkBlocked)
	build("a", "app", "Complete")
	build("b", "app", "Failed")
	build("c", "other", "Complete")
	const first, second = "build=registry.example:5000/app@sha256:a", "build=registry.example:5000/app@sha256:d"
	want(s, "the first build", variants(s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)), first)
	build("d", "app", "Complete")
	s.AwaitStatus(benchmark, func(status v1alpha1.BenchmarkStatus) bool { return len(status.Builds) == 2 })
	want(s, "the second build", variants(s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)), first, first, second)
}
