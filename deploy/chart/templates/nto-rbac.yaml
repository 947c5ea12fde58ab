{{- if .Values.nodeTuningOperator.enabled }}
{{- if .Values.agent.enabled }}
{{- fail "a node has one back end: set agent.enabled=false to use the Node Tuning Operator" }}
{{- end }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: quietbench-nto}
rules:
- {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
- {apiGroups: [quietbench.dev], resources: [benchnodes], verbs: [get, list, watch, create]}
- {apiGroups: [quietbench.dev], resources: [benchnodes/status], verbs: [update, patch]}
---
{{ include "quietbench.binding" (list . "quietbench-nto" "quietbench-nto" "quietbench") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: quietbench-nto, namespace: {{ quote .Values.nodeTuningOperator.namespace }}}
rules:
- {apiGroups: [tuned.openshift.io], resources: [profiles], verbs: [get, list, watch]}
- {apiGroups: [tuned.openshift.io], resources: [tuneds], verbs: [list, create, deletecollection]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: quietbench-nto, namespace: {{ quote .Values.nodeTuningOperator.namespace }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: quietbench-nto}
subjects:
- {kind: ServiceAccount, name: quietbench, namespace: {{ quote .Release.Namespace }}}
{{- end }}
