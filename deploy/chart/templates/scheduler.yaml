{{- $own := eq .Values.scheduler.mode "own" }}
apiVersion: v1
kind: ConfigMap
{{ include "quietbench.metadata" (list . "quietbench-scheduler" "server") }}
data:
  config.yaml: |
    apiVersion: kubescheduler.config.k8s.io/v1
    kind: KubeSchedulerConfiguration
    # With a sample, the extender could refuse every node that it is shown.
    percentageOfNodesToScore: 100
    {{- if $own }}
    leaderElection:
      resourceName: quietbench-scheduler
      resourceNamespace: {{ quote .Release.Namespace }}
    profiles:
    - schedulerName: quietbench
    extenders:
    - urlPrefix: http://127.0.0.1:8888
    {{- else }}
    extenders:
    - urlPrefix: {{ .Values.scheduler.extenderURL | default (printf "https://%s:8888" (include "quietbench.host" .)) | quote }}
      enableHTTPS: true
      tlsConfig:
        serverName: {{ include "quietbench.host" . }}
        caFile: {{ print .Values.scheduler.certDir "/ca.crt" | quote }}
        certFile: {{ print .Values.scheduler.certDir "/scheduler.crt" | quote }}
        keyFile: {{ print .Values.scheduler.certDir "/scheduler.key" | quote }}
      managedResources:
      - {name: quietbench.dev/slot, ignoredByScheduler: true}
    {{- end }}
      filterVerb: filter
      prioritizeVerb: prioritize
      bindVerb: bind
      preemptVerb: preempt
      # This outvotes the built-in scores.
      weight: 1000
      httpTimeout: 30s
      nodeCacheCapable: true
      ignorable: false
