apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quietbench-view
  labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
rules:
- {apiGroups: [quietbench.dev], resources: [benchmarks, trials], verbs: [get, list, watch]}
---
# Trials and a Benchmark's status are the record of what was measured, so only the planner writes them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quietbench-edit
  labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}
rules:
- {apiGroups: [quietbench.dev], resources: [benchmarks], verbs: [get, list, watch, create, update, patch, delete, deletecollection]}
- {apiGroups: [quietbench.dev], resources: [trials], verbs: [get, list, watch, delete, deletecollection]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: quietbench-catalog}
rules:
- {apiGroups: [quietbench.dev], resources: [tuningprofiles, searchspaces, workloadkinds], verbs: [get, list, watch]}
{{- with .Values.rbac.catalogReaders }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: quietbench-catalog}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: quietbench-catalog}
subjects: {{ toJson . }}
{{- end }}
---
# For `explain` and `capacity`. It shows every namespace's pods, so it is bound to nobody.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: quietbench-explain}
rules:
- {apiGroups: [""], resources: [nodes, pods], verbs: [get, list, watch]}
- {apiGroups: [quietbench.dev], resources: [benchnodes, trials], verbs: [get, list, watch]}
- {apiGroups: [metrics.k8s.io], resources: [nodes], verbs: [list]}
- {apiGroups: [resource.k8s.io], resources: [deviceclasses], verbs: [list, watch]}
