apiVersion: v1
kind: ServiceAccount
{{ include "quietbench.metadata" (list . "quietbench" "server") }}
  annotations: {{ toJson .Values.server.serviceAccountAnnotations }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: quietbench-extender}
rules:
- {apiGroups: [""], resources: [nodes], verbs: [get, list, watch, patch]}
- {apiGroups: [""], resources: [pods], verbs: [get, list, watch, patch, delete]}
- {apiGroups: [""], resources: [pods/binding], verbs: [create]}
- {apiGroups: [quietbench.dev], resources: [benchnodes], verbs: [get, list, watch, create, update, delete]}
- {apiGroups: [quietbench.dev], resources: [trials, tuningprofiles, searchspaces], verbs: [list, watch]}
- {apiGroups: [metrics.k8s.io], resources: [nodes], verbs: [list]}
- {apiGroups: [resource.k8s.io], resources: [deviceclasses], verbs: [list, watch]}
- {apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch]}
# These lead from a pod to its workload.
- {apiGroups: [batch], resources: [jobs], verbs: [get]}
- {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: quietbench-planner}
rules:
- {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
- {apiGroups: [""], resources: [pods], verbs: [get, list, watch, create, delete]}
- {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch, create, delete]}
- {apiGroups: [""], resources: [pods/log], verbs: [get]}
# Only Events say why a pod is not created or set up.
- {apiGroups: [""], resources: [events], verbs: [list, watch]}
- {apiGroups: [quietbench.dev], resources: [benchmarks, tuningprofiles, searchspaces, workloadkinds], verbs: [get, list, watch]}
# For spec.ttlAfterFinished.
- {apiGroups: [quietbench.dev], resources: [benchmarks], verbs: [delete]}
- {apiGroups: [quietbench.dev], resources: [trials], verbs: [get, list, watch, create, patch, delete]}
- {apiGroups: [quietbench.dev], resources: [benchmarks/status, trials/status, benchmarks/finalizers, trials/finalizers], verbs: [update]}
- {apiGroups: [quietbench.dev], resources: [trials/status], verbs: [patch]}
- {apiGroups: [quietbench.dev], resources: [benchnodes], verbs: [get, list, watch, update]}
- {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
- {apiGroups: [build.openshift.io], resources: [builds], verbs: [list]}
- {apiGroups: [metrics.k8s.io], resources: [nodes], verbs: [list]}
- {apiGroups: [resource.k8s.io], resources: [deviceclasses], verbs: [list, watch]}
- {apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch]}
---
# `quietbench kinds install` adds to this. No role of the chart may: were both deleted at once,
# the aggregation controller could create this one again.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: quietbench-workloads}
aggregationRule:
  clusterRoleSelectors:
  - matchLabels: {quietbench.dev/aggregate-to-workloads: "true"}
{{- range list "quietbench-extender" "quietbench-planner" "quietbench-workloads" }}
---
{{ include "quietbench.binding" (list $ . . "quietbench") }}
{{- end }}
{{- if eq .Values.scheduler.mode "own" }}
{{- range list "kube-scheduler" "volume-scheduler" }}
---
{{ include "quietbench.binding" (list $ (print "quietbench-" .) (print "system:" .) "quietbench") }}
{{- end }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "quietbench.metadata" (list . "quietbench" "server") }}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [quietbench-planner, quietbench-scheduler, quietbench-nto], verbs: [get, update]}
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
{{- if not .Values.certificates.certManager }}
- {apiGroups: [""], resources: [secrets], resourceNames: [quietbench-tls], verbs: [get, update]}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "quietbench.metadata" (list . "quietbench" "server") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: quietbench}
subjects:
- {kind: ServiceAccount, name: quietbench, namespace: {{ quote .Release.Namespace }}}
