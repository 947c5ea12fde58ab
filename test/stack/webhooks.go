package stack

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const podWebhooks = `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: quietbench}
webhooks:
- name: pods.quietbench.dev
  clientConfig: {url: "%[1]s/mark-pod", caBundle: %[2]s}
  objectSelector: {matchExpressions: [{key: quietbench.dev/benchmark, operator: Exists}]}
  rules: &pods [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  failurePolicy: Fail
  sideEffects: None
  admissionReviewVersions: [v1]
- name: owned-pods.quietbench.dev
  clientConfig: {url: "%[1]s/mark-owned-pod", caBundle: %[2]s}
  namespaceSelector: {matchLabels: {quietbench.dev/mark-pods: "true"}}
  objectSelector: {matchExpressions: [{key: quietbench.dev/benchmark, operator: DoesNotExist}]}
  rules: *pods
  failurePolicy: Ignore
  sideEffects: None
  admissionReviewVersions: [v1]
`

const benchmarkWebhook = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: quietbench}
webhooks:
- name: benchmarks.quietbench.dev
  clientConfig: {url: "%s/validate-benchmark", caBundle: %s}
  rules:
  - {apiGroups: [quietbench.dev], apiVersions: [v1alpha1], resources: [benchmarks], operations: [CREATE, UPDATE]}
  failurePolicy: Fail
  sideEffects: None
  admissionReviewVersions: [v1]
`

// registerWebhooks returns once the API server calls them.
func (s *Stack) registerWebhooks(ctx context.Context, caFile string) error {
	pem, err := os.ReadFile(caFile)
	if err != nil {
		return err
	}
	ca := base64.StdEncoding.EncodeToString(pem)
	if err := s.Apply(ctx, fmt.Appendf(nil, podWebhooks, s.Extender.webhookURL, ca)); err != nil {
		return err
	}
	if s.Planner.Process != nil {
		if err := s.Apply(ctx, fmt.Appendf(nil, benchmarkWebhook, s.Planner.webhookURL, ca)); err != nil {
			return err
		}
	}
	return s.Extender.Await(ctx, func(ctx context.Context) error {
		pod := Pod("probe", "")
		pod.Spec.Tolerations = []corev1.Toleration{}
		pod.Spec.SchedulerName = ""
		if err := s.Client.Create(ctx, pod, client.DryRunAll); err != nil || !Tolerates(pod) {
			return errors.Join(errors.New("the pod was not marked"), err)
		}
		broken := &v1alpha1.Benchmark{ObjectMeta: pod.ObjectMeta}
		broken.Spec.Workload.Template = "{{"
		if s.Planner.Process != nil && s.Client.Create(ctx, broken, client.DryRunAll) == nil {
			return errors.New("a broken Benchmark was accepted")
		}
		return nil
	})
}
