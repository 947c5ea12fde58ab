{{- define "quietbench.webhookMetadata" -}}
metadata:
  name: quietbench
  annotations:
    # Otherwise AKS rewrites the namespaceSelector, and an upgrade conflicts with it.
    admissions.enforcer/disabled: "true"
    {{- if .Values.certificates.certManager }}
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/quietbench
    {{- end }}
{{- end }}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
{{ include "quietbench.webhookMetadata" . }}
webhooks:
- name: pods.quietbench.dev
  clientConfig:
    service: {namespace: {{ quote .Release.Namespace }}, name: quietbench, port: 9443, path: /mark-pod}
  objectSelector:
    matchExpressions: [{key: quietbench.dev/benchmark, operator: Exists}]
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  failurePolicy: Fail
  sideEffects: None
  admissionReviewVersions: [v1]
# This one sees ordinary pods, so it must neither refuse them nor keep them long.
- name: owned-pods.quietbench.dev
  clientConfig:
    service: {namespace: {{ quote .Release.Namespace }}, name: quietbench, port: 9443, path: /mark-owned-pod}
  namespaceSelector:
    matchLabels: {quietbench.dev/mark-pods: "true"}
  objectSelector:
    matchExpressions: [{key: quietbench.dev/benchmark, operator: DoesNotExist}]
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  failurePolicy: Ignore
  timeoutSeconds: 3
  sideEffects: None
  admissionReviewVersions: [v1]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
{{ include "quietbench.webhookMetadata" . }}
webhooks:
- name: benchmarks.quietbench.dev
  clientConfig:
    service: {namespace: {{ quote .Release.Namespace }}, name: quietbench, port: 9444, path: /validate-benchmark}
  rules: [{apiGroups: [quietbench.dev], apiVersions: [v1alpha1], resources: [benchmarks], operations: [CREATE, UPDATE]}]
  # Deleting a Benchmark must work while the planner is down.
  matchConditions:
  - {name: spec-changes, expression: "oldObject == null || object.spec != oldObject.spec"}
  failurePolicy: Fail
  sideEffects: None
  admissionReviewVersions: [v1]
