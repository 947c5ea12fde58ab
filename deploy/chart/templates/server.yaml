{{- $own := eq .Values.scheduler.mode "own" }}
{{- $kubernetes := semver .Capabilities.KubeVersion.Version }}
{{- $benchmarkPort := include "quietbench.benchmarkWebhookPort" . }}
{{- $podPort := int (.Values.server.podWebhookPort | default 9443) }}
{{- if and .Values.archive.url .Values.archive.claim }}
{{- fail "set either archive.url or archive.claim" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
{{ include "quietbench.metadata" (list . "quietbench" "server") }}
spec:
  replicas: {{ int .Values.server.replicas }}
  selector:
    matchLabels:
      {{- include "quietbench.labels" "server" | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "quietbench.labels" "server" | nindent 8 }}
        {{- with .Values.server.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      annotations:
        kubectl.kubernetes.io/default-container: planner
        quietbench.dev/scheduler-config: {{ include (print .Template.BasePath "/scheduler.yaml") . | sha256sum | quote }}
        {{- with .Values.server.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: quietbench
      priorityClassName: {{ quote .Values.server.priorityClassName }}
      {{- include "quietbench.pod" . | nindent 6 }}
      affinity:
        {{- with .Values.server.affinity }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            preference:
              matchExpressions: [{key: quietbench.dev/pool, operator: DoesNotExist}]
        {{- end }}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            {{- include "quietbench.labels" "server" | nindent 12 }}
      {{- if not .Values.certificates.certManager }}
      initContainers:
      - name: first-certs
        {{- include "quietbench.certsContainer" . | nindent 8 }}
        - --once
      {{- end }}
      containers:
      - name: extender
        {{- include "quietbench.image" . | nindent 8 }}
        args:
        - extender
        - --listen={{ if $own }}127.0.0.1{{ end }}:8888
        - --webhook-listen=:{{ $podPort }}
        - --metrics-listen=:8080
        - --health-listen=:8081
        - {{ print "--scheduler-identity=" .Values.scheduler.identity | toJson }}
        {{- include "quietbench.sharedArgs" . | nindent 8 }}
        {{- range .Values.extender.extraArgs }}
        - {{ toJson . }}
        {{- end }}
        resources: {{ toJson .Values.extender.resources }}
        {{- include "quietbench.probes" 8081 | nindent 8 }}
        {{- include "quietbench.restricted" . | nindent 8 }}
        volumeMounts:
        {{- include "quietbench.sharedMounts" . | nindent 8 }}
      - name: planner
        {{- include "quietbench.image" . | nindent 8 }}
        args:
        - planner
        - --lease-namespace={{ .Release.Namespace }}
        - --webhook-listen=:{{ $benchmarkPort }}
        - --metrics-listen=:8082
        - --health-listen=:8083
        {{- if or .Values.archive.url .Values.archive.claim }}
        - {{ print "--archive=" (.Values.archive.url | default "file:///archive") | toJson }}
        {{- end }}
        {{- include "quietbench.sharedArgs" . | nindent 8 }}
        {{- range .Values.planner.extraArgs }}
        - {{ toJson . }}
        {{- end }}
        {{- with .Values.archive.credentialsSecret }}
        envFrom: [{secretRef: {name: {{ quote . }}}}]
        {{- end }}
        resources: {{ toJson .Values.planner.resources }}
        {{- include "quietbench.probes" 8083 | nindent 8 }}
        {{- include "quietbench.restricted" . | nindent 8 }}
        volumeMounts:
        {{- include "quietbench.sharedMounts" . | nindent 8 }}
        - {name: tmp, mountPath: /tmp}
        {{- if .Values.archive.claim }}
        - {name: archive, mountPath: /archive}
        {{- end }}
      {{- if $own }}
      - name: scheduler
        image: {{ .Values.scheduler.image | default (printf "registry.k8s.io/kube-scheduler:v%d.%d.%d" $kubernetes.Major $kubernetes.Minor $kubernetes.Patch) | quote }}
        command: [kube-scheduler, --config=/scheduler/config.yaml, --authentication-skip-lookup]
        resources: {{ toJson .Values.scheduler.resources }}
        livenessProbe:
          httpGet: {path: /healthz, port: 10259, scheme: HTTPS}
          periodSeconds: 20
          timeoutSeconds: 5
        {{- include "quietbench.restricted" . | nindent 8 }}
        volumeMounts:
        - {name: scheduler, mountPath: /scheduler, readOnly: true}
      {{- end }}
      {{- if .Values.nodeTuningOperator.enabled }}
      - name: nto
        {{- include "quietbench.image" . | nindent 8 }}
        args:
        - nto
        - --lease-namespace={{ .Release.Namespace }}
        - --operator-namespace={{ .Values.nodeTuningOperator.namespace }}
        - --metrics-listen=:8084
        - --health-listen=:8085
        {{- range .Values.nodeTuningOperator.extraArgs }}
        - {{ toJson . }}
        {{- end }}
        resources: {{ toJson .Values.nodeTuningOperator.resources }}
        {{- include "quietbench.probes" 8085 | nindent 8 }}
        {{- include "quietbench.restricted" . | nindent 8 }}
      {{- end }}
      {{- if not .Values.certificates.certManager }}
      - name: certs
        {{- include "quietbench.certsContainer" . | nindent 8 }}
      {{- end }}
      volumes:
      - name: certs
        {{- if .Values.certificates.certManager }}
        secret: {secretName: quietbench-tls}
        {{- else }}
        emptyDir: {medium: Memory}
        {{- end }}
      - {name: tmp, emptyDir: {}}
      {{- if $own }}
      - {name: scheduler, configMap: {name: quietbench-scheduler}}
      {{- end }}
      {{- with .Values.pool.prometheus.tokenSecret }}
      - {name: prometheus, secret: {secretName: {{ quote . }}}}
      {{- end }}
      {{- with .Values.pool.prometheus.caConfigMap }}
      - {name: prometheus-ca, configMap: {name: {{ quote . }}}}
      {{- end }}
      {{- with .Values.archive.claim }}
      - {name: archive, persistentVolumeClaim: {claimName: {{ quote . }}}}
      {{- end }}
---
apiVersion: v1
kind: Service
{{ include "quietbench.metadata" (list . "quietbench" "server") }}
spec:
  selector:
    {{- include "quietbench.labels" "server" | nindent 4 }}
  ports:
  - {name: pod-webhook, port: 9443, targetPort: {{ $podPort }}}
  - {name: benchmark-webhook, port: 9444, targetPort: {{ $benchmarkPort }}}
  - {name: extender-metrics, port: 8080}
  - {name: planner-metrics, port: 8082}
  {{- if .Values.nodeTuningOperator.enabled }}
  - {name: nto-metrics, port: 8084}
  {{- end }}
  {{- if not $own }}
  - {name: extender, port: 8888}
  {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "quietbench.metadata" (list . "quietbench" "server") }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "quietbench.labels" "server" | nindent 6 }}
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "quietbench.metadata" (list . "quietbench" "server") }}
spec:
  podSelector:
    matchLabels:
      {{- include "quietbench.labels" "server" | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
  - ports: [{port: {{ $podPort }}}, {port: {{ $benchmarkPort }}}{{ if not $own }}, {port: 8888}{{ end }}]
    {{- with .Values.networkPolicy.controlPlane }}
    from: {{ toJson . }}
    {{- end }}
  {{- with .Values.networkPolicy.monitoring }}
  - ports: [{port: 8080}, {port: 8082}, {port: 8084}]
    from: {{ toJson . }}
  {{- end }}
{{- end }}
