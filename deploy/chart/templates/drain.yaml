# This has no effect until `quietbench drain` binds it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: quietbench-drained}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [quietbench.dev], apiVersions: ["*"], resources: [benchnodes], operations: [CREATE, UPDATE]}
  validations:
  - expression: '!object.?spec.?hold.hasValue() || (oldObject != null && oldObject.?spec.?hold.hasValue())'
    message: quietbench is drained, and holds no more nodes
    reason: Forbidden
{{- define "quietbench.hook" -}}
annotations:
  helm.sh/hook: pre-delete
  helm.sh/hook-weight: {{ quote . }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "quietbench.metadata" (list . "quietbench-drain" "drain") }}
  {{- include "quietbench.hook" 0 | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quietbench-drain
  {{- include "quietbench.hook" 0 | nindent 2 }}
rules:
- {apiGroups: [""], resources: [nodes], verbs: [list]}
- {apiGroups: [quietbench.dev], resources: [benchnodes], verbs: [list, create, delete]}
- {apiGroups: [admissionregistration.k8s.io], resources: [validatingadmissionpolicies], resourceNames: [quietbench-drained], verbs: [get]}
- {apiGroups: [admissionregistration.k8s.io], resources: [validatingadmissionpolicybindings], resourceNames: [quietbench-drained], verbs: [create, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: quietbench-drain
  {{- include "quietbench.hook" 0 | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: quietbench-drain}
subjects:
- {kind: ServiceAccount, name: quietbench-drain, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: batch/v1
kind: Job
{{ include "quietbench.metadata" (list . "quietbench-drain" "drain") }}
  {{- include "quietbench.hook" 1 | nindent 2 }}
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  template:
    metadata:
      labels:
        {{- include "quietbench.labels" "drain" | nindent 8 }}
    spec:
      serviceAccountName: quietbench-drain
      restartPolicy: Never
      {{- include "quietbench.pod" . | nindent 6 }}
      containers:
      - name: drain
        {{- include "quietbench.image" . | nindent 8 }}
        args: [drain, --timeout={{ .Values.uninstall.timeout }}]
        resources:
          requests: {cpu: 10m, memory: 32Mi}
        {{- include "quietbench.restricted" . | nindent 8 }}
