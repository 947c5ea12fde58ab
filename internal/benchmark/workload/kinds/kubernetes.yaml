apiVersion: quietbench.dev/v1alpha1
kind: WorkloadKind
metadata: {name: job}
spec:
  apiVersion: batch/v1
  kind: Job
  podTemplates: [spec.template]
  overrides:
    spec.backoffLimit: 0
    spec.backoffLimitPerIndex: null
    spec.maxFailedIndexes: null
    spec.podFailurePolicy: null
    spec.template.spec.restartPolicy: Never
    spec.ttlSecondsAfterFinished: null
  succeeded: object.status.conditions.exists(c, c.type == "Complete" && c.status == "True")
  failed: object.status.conditions.exists(c, c.type in ["Failed", "FailureTarget"] && c.status == "True")
---
apiVersion: quietbench.dev/v1alpha1
kind: WorkloadKind
metadata: {name: pod}
spec:
  apiVersion: v1
  kind: Pod
  podTemplates: [.]
  overrides:
    spec.restartPolicy: Never
  succeeded: object.status.phase == "Succeeded"
  failed: object.status.phase == "Failed"
---
apiVersion: quietbench.dev/v1alpha1
kind: WorkloadKind
metadata: {name: jobset}
spec:
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  podTemplates: ["spec.replicatedJobs.*.template.spec.template"]
  overrides:
    spec.failurePolicy: null
    spec.ttlSecondsAfterFinished: null
    spec.replicatedJobs.*.template.spec.backoffLimit: 0
    spec.replicatedJobs.*.template.spec.backoffLimitPerIndex: null
    spec.replicatedJobs.*.template.spec.maxFailedIndexes: null
    spec.replicatedJobs.*.template.spec.podFailurePolicy: null
    spec.replicatedJobs.*.template.spec.ttlSecondsAfterFinished: null
    spec.replicatedJobs.*.template.spec.template.spec.restartPolicy: Never
  succeeded: object.status.conditions.exists(c, c.type == "Completed" && c.status == "True")
  failed: object.status.conditions.exists(c, c.type == "Failed" && c.status == "True")
  install:
    manifests: [https://github.com/kubernetes-sigs/jobset/releases/download/v0.13.0/manifests.yaml]
