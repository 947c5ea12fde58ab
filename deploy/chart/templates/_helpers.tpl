{{/* A cluster has one quietbench, so no name holds the release's. */}}

{{- define "quietbench.labels" -}}
app.kubernetes.io/name: quietbench
app.kubernetes.io/component: {{ . }}
{{- end }}

{{/* The metadata of a namespaced object: (list $ NAME COMPONENT). */}}
{{- define "quietbench.metadata" -}}
metadata:
  name: {{ index . 1 }}
  namespace: {{ (index . 0).Release.Namespace | quote }}
  labels:
    {{- include "quietbench.labels" (index . 2) | nindent 4 }}
{{- end }}

{{- define "quietbench.image" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toString) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{- define "quietbench.host" -}}
quietbench.{{ .Release.Namespace }}.svc
{{- end }}

{{/* An installation keeps its port over an upgrade, since a firewall may have been opened for it. */}}
{{- define "quietbench.benchmarkWebhookPort" -}}
{{- $port := 8443 }}
{{- range dig "spec" "ports" list (lookup "v1" "Service" .Release.Namespace "quietbench") }}
{{- if eq .name "benchmark-webhook" }}{{ $port = .targetPort }}{{ end }}
{{- end }}
{{- .Values.server.benchmarkWebhookPort | default $port | int }}
{{- end }}

{{/* What the server's pod and the uninstall hook's have in common. */}}
{{- define "quietbench.pod" -}}
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
  {{- with .Values.server.user }}
  runAsUser: {{ int . }}
  fsGroup: {{ int . }}
  {{- end }}
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.server.nodeSelector }}
{{- /* Every node may be held, and only these pods can free one. */}}
tolerations: {{ toJson (append .Values.server.tolerations (dict "key" "quietbench.dev/reserved" "operator" "Exists")) }}
{{- end }}

{{- define "quietbench.restricted" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}

{{- define "quietbench.probes" -}}
readinessProbe:
  httpGet: {path: /readyz, port: {{ int . }}}
  periodSeconds: 2
livenessProbe:
  httpGet: {path: /healthz, port: {{ int . }}}
  periodSeconds: 20
  timeoutSeconds: 5
{{- end }}

{{/* The extender and the planner must judge nodes alike. */}}
{{- define "quietbench.sharedArgs" -}}
- --cert-dir=/certs
- --verbosity={{ int .Values.server.verbosity }}
- --cluster-scheduler={{ eq .Values.scheduler.mode "cluster" }}
{{- with .Values.pool }}
- --max-nodes-per-pool={{ int .maxNodesPerPool }}
- --max-nodes-per-namespace={{ int .maxNodesPerNamespace }}
- --max-hold={{ .maxHold }}
- --start-deadline={{ .startDeadline }}
{{- if or $.Values.agent.enabled $.Values.nodeTuningOperator.enabled }}
- --agent-wait={{ .agentWait | default "5m" }}
{{- end }}
- --usage-interval={{ .usageInterval }}
- --usage-max-age={{ .usageMaxAge }}
{{- with .prometheus.url }}
- {{ print "--prometheus-url=" . | toJson }}
{{- end }}
{{- if .prometheus.tokenSecret }}
- --prometheus-token-file=/prometheus/token
{{- end }}
{{- if .prometheus.caConfigMap }}
- {{ print "--prometheus-ca-file=/prometheus-ca/" (.prometheus.caKey | default "ca.crt") | toJson }}
{{- end }}
{{- range $resource, $query := .prometheus.queries }}
- {{ print "--prometheus-query=" $resource "=" $query | toJson }}
{{- end }}
{{- end }}
{{- end }}

{{- define "quietbench.sharedMounts" -}}
- {name: certs, mountPath: /certs, readOnly: true}
{{- if .Values.pool.prometheus.tokenSecret }}
- {name: prometheus, mountPath: /prometheus, readOnly: true}
{{- end }}
{{- if .Values.pool.prometheus.caConfigMap }}
- {name: prometheus-ca, mountPath: /prometheus-ca, readOnly: true}
{{- end }}
{{- end }}

{{- define "quietbench.certsContainer" -}}
{{ include "quietbench.image" . }}
{{ include "quietbench.restricted" . }}
resources:
  requests: {cpu: 1m, memory: 32Mi}
volumeMounts:
- {name: certs, mountPath: /certs}
args:
- certs
- --cert-dir=/certs
- --lifetime={{ .Values.certificates.lifetime }}
- {{ print "--scheduler-identity=" .Values.scheduler.identity | toJson }}
{{- end }}

{{/* Binds a ClusterRole to an account: (list $ BINDING ROLE ACCOUNT). */}}
{{- define "quietbench.binding" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: {{ index . 1 }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ index . 2 | quote }}}
subjects:
- {kind: ServiceAccount, name: {{ index . 3 }}, namespace: {{ (index . 0).Release.Namespace | quote }}}
{{- end }}
