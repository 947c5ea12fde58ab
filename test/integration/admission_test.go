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
	for _, c := range []struct{ spec, want string }{
		{spec: `workload: {template: "template:\n  spec:\n    boxes: []"}`, want: `line 3: a PodSpec has no field "boxes"`},
		{
			spec: `workload: {template: "template:\n  spec: {{ .absent }}"}`,
			want: `line 2: <.absent>: map has no entry for key "absent"`,
		},
		{
			spec: `workload: {template: "template: {spec: {containers: [{name: NO, image: any}]}}"}`,
			want: `containers[0].name: Invalid value`,
		},
		{spec: `workload: {kind: Zeppelin, template: "a: b"}`, want: `no WorkloadKind "Zeppelin"`},
		{spec: `repetitions: often`, want: `"often" is neither a positive number`},
		{spec: `parser: abacus`, want: `abacus`},
		{spec: `timeout: soon`, want: `spec.timeout`},
		{spec: `profiles: [backlog]`, want: `net.core.somaxconn would not reach the pod`},
		{spec: `matrix: {a: {from: 1, to: 1000000}, b: {from: 1, to: 1000000}}`, want: `the limit is 250000`},
	} {
		s.Eventually(func() error {
			err := s.Client.Create(s.Context(), s.Benchmark("refused", c.spec), client.DryRunAll)
			if !strings.Contains(fmt.Sprint(err), c.want) {
				return fmt.Errorf("%s: got %s, want %q", c.spec, fmt.Sprint(err), c.want)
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
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: benchmarks},
 subjects: [{kind: User, name: author}]}`)))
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
