{{- if .Values.agent.enabled }}
apiVersion: apps/v1
kind: DaemonSet
{{ include "quietbench.metadata" (list . "quietbench-agent" "agent") }}
spec:
  selector:
    matchLabels:
      {{- include "quietbench.labels" "agent" | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "quietbench.labels" "agent" | nindent 8 }}
    spec:
      serviceAccountName: quietbench-agent
      priorityClassName: {{ quote .Values.agent.priorityClassName }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      # Many sysctls belong to one of these namespaces.
      hostNetwork: true
      hostIPC: true
      nodeSelector: {{ toJson .Values.agent.nodeSelector }}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions: [{key: quietbench.dev/pool, operator: Exists}]
      tolerations: [{operator: Exists}]
      containers:
      - name: agent
        {{- include "quietbench.image" . | nindent 8 }}
        args:
        - agent
        - --node=$(NODE_NAME)
        - --procfs=/host/proc
        - --sysfs=/host/sys
        - --pod-logs=/host/pod-logs
        - --state-dir=/state
        - --metrics-listen=:{{ int .Values.agent.metricsPort }}
        - --health-listen=:{{ int .Values.agent.healthPort }}
        {{- range .Values.agent.extraArgs }}
        - {{ toJson . }}
        {{- end }}
        env:
        - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
        resources: {{ toJson .Values.agent.resources }}
        {{- include "quietbench.probes" .Values.agent.healthPort | nindent 8 }}
        securityContext:
          {{- toYaml .Values.agent.securityContext | nindent 10 }}
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - {name: proc, mountPath: /host/proc}
        - {name: sys, mountPath: /host/sys}
        - {name: pod-logs, mountPath: /host/pod-logs, readOnly: true}
        - {name: state, mountPath: /state}
      volumes:
      - {name: proc, hostPath: {path: /proc}}
      - {name: sys, hostPath: {path: /sys}}
      - {name: pod-logs, hostPath: {path: /var/log/pods}}
      - {name: state, hostPath: {path: {{ quote .Values.agent.stateDir }}, type: DirectoryOrCreate}}
---
apiVersion: v1
kind: Service
{{ include "quietbench.metadata" (list . "quietbench-agent" "agent") }}
spec:
  clusterIP: None
  selector:
    {{- include "quietbench.labels" "agent" | nindent 4 }}
  ports:
  - {name: agent-metrics, port: {{ int .Values.agent.metricsPort }}}
---
apiVersion: v1
kind: ServiceAccount
{{ include "quietbench.metadata" (list . "quietbench-agent" "agent") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: quietbench-agent}
rules:
- {apiGroups: [quietbench.dev], resources: [benchnodes], verbs: [get, list, watch, create]}
- {apiGroups: [quietbench.dev], resources: [benchnodes/status], verbs: [patch]}
- {apiGroups: [""], resources: [pods], verbs: [list, watch]}
# On OpenShift, no other stock SCC admits the node's files, its namespaces and these capabilities together.
- {apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: [privileged], verbs: [use]}
---
{{ include "quietbench.binding" (list . "quietbench-agent" "quietbench-agent" "quietbench-agent") }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: quietbench-agent}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [quietbench.dev], apiVersions: ["*"], resources: [benchnodes, benchnodes/status], operations: [CREATE, UPDATE]}
  matchConditions:
  - name: is-agent
    expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:quietbench-agent"
  validations:
  - expression: object.metadata.name in request.userInfo.?extra[?"authentication.kubernetes.io/node-name"].orValue([])
    message: an agent may write only its own node's BenchNode
    reason: Forbidden
  - expression: request.operation != "CREATE" || !has(object.spec) || !(has(object.spec.hold) || has(object.spec.next))
    message: an agent may create only a free BenchNode
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: quietbench-agent}
spec: {policyName: quietbench-agent, validationActions: [Deny]}
{{- end }}
