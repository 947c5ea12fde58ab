{{- if .Values.monitoring.serviceMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "quietbench.metadata" (list . "quietbench" "monitoring") }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: quietbench}
  endpoints:
  - port: extender-metrics
  # A result's namespace is its Benchmark's, not the planner's.
  - {port: planner-metrics, honorLabels: true}
  - port: nto-metrics
  - port: agent-metrics
    relabelings: [{sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node}]
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "quietbench.metadata" (list . "quietbench" "monitoring") }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
{{ include "quietbench.metadata" (list . "quietbench-dashboard" "monitoring") }}
    grafana_dashboard: "1"
data:
  quietbench.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
