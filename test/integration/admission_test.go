package integration

import (
	"fmt"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

func testBenchmarkWebhook(s stack.T) {
	s.Create(profile("backlog", v1alpha1.Settings{"sysctl.net.core.somaxconn": "99"}))
	for spec, wanted := range map[string]string{
		`workload: {template: "template:\n  spec:\n    boxes: []"}`:                        `line 3: a PodSpec has no field "boxes"`,
		`workload: {template: "template:\n  spec: {{ .absent }}"}`:                         `line 2: <.absent>: map has no entry for key "absent"`,
		`workload: {template: "template: {spec: {containers: [{name: NO, image: any}]}}"}`: `containers[0].name: Invalid value`,
		`workload: {kind: Zeppelin, template: "a: b"}`:                                     `no WorkloadKind "Zeppelin"`,
		`repetitions: often`:  `"often" is neither a positive number`,
		`parser: abacus`:      `abacus`,
		`timeout: soon`:       `spec.timeout`,
		`profiles: [backlog]`: `net.core.somaxconn would not reach the pod`,
		`matrix: {a: {from: 1, to: 1000000}, b: {from: 1, to: 1000000}}`: `the limit is 250000`,
	} {
		s.Eventually(func() error {
			if err := s.Client.Create(s.Context(), s.Benchmark("refused", spec), client.DryRunAll); !strings.Contains(fmt.Sprint(err), wanted) {
				return fmt.Errorf("%s: got %s, want %q", spec, fmt.Sprint(err), wanted)
			}
			return nil
		})
	}
}

func testAuthorRights(s stack.T) {
	s.Must(s.CreateNamespace(s.Context(), "rights"))
	s.Must(s.Apply(s.Context(), []byte(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: rights, name: benchmarks},
 rules: [{apiGroups: [quietbench.dev], resources: [benchmarks], verbs: ["*"]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {namespace: rights, name: benchmarks},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: benchmarks}, subjects: [{kind: User, name: author}]}`)))
	kubeconfig, err := s.UserKubeconfig("author")
	s.Must(err)
	config, err := lab.LoadConfig(kubeconfig)
	s.Must(err)
	author, err := client.New(config, client.Options{Scheme: kube.Scheme})
	s.Must(err)

	benchmark := s.Benchmark("borrowed", "suspend: true")
	benchmark.Namespace = "rights"
	const refusal = "author may not create jobs.batch in namespace rights"
	s.Eventually(func() error {
		if err := author.Create(s.Context(), benchmark); !strings.Contains(fmt.Sprint(err), refusal) {
			return fmt.Errorf("got %s", fmt.Sprint(err))
		}
		return nil
	})
	s.Create(benchmark)
	edited := benchmark.DeepCopy()
	edited.Spec.Workload.Template = stack.Script("something else")
	contains(s, fmt.Sprint(author.Patch(s.Context(), edited, client.MergeFrom(benchmark))), refusal)
}
