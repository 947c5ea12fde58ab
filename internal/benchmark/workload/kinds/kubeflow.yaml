apiVersion: quietbench.dev/v1alpha1
kind: WorkloadKind
metadata: {name: mpijob}
spec:
  apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  podTemplates: ["spec.mpiReplicaSpecs.*.template"]
  overrides:
    # The launcher cannot try again, so it must not start before its workers.
    spec.launcherCreationPolicy: WaitForWorkersReady
    spec.runPolicy.backoffLimit: 0
    spec.runPolicy.cleanPodPolicy: Running
    spec.runPolicy.ttlSecondsAfterFinished: null
    spec.mpiReplicaSpecs.*.restartPolicy: Never
  succeeded: object.status.conditions.exists(c, c.type == "Succeeded" && c.status == "True")
  failed: object.status.conditions.exists(c, c.type == "Failed" && c.status == "True")
  logs:
    pods: pod.metadata.labels["training.kubeflow.org/job-role"] == "launcher"
  install:
    manifests: [https://raw.githubusercontent.com/kubeflow/mpi-operator/v0.6.0/deploy/v2beta1/mpi-operator.yaml]
---
apiVersion: quietbench.dev/v1alpha1
kind: WorkloadKind
metadata: {name: pytorchjob}
spec:
  apiVersion: kubeflow.org/v1
  kind: PyTorchJob
  podTemplates: ["spec.pytorchReplicaSpecs.*.template"]
  overrides:
    spec.runPolicy.backoffLimit: 0
    spec.runPolicy.cleanPodPolicy: None
    spec.runPolicy.ttlSecondsAfterFinished: null
    spec.pytorchReplicaSpecs.*.restartPolicy: Never
  succeeded: object.status.conditions.exists(c, c.type == "Succeeded" && c.status == "True")
  failed: object.status.conditions.exists(c, c.type == "Failed" && c.status == "True")
  logs: {container: pytorch}
---
apiVersion: quietbench.dev/v1alpha1
kind: WorkloadKind
metadata: {name: tfjob}
spec:
  apiVersion: kubeflow.org/v1
  kind: TFJob
  podTemplates: ["spec.tfReplicaSpecs.*.template"]
  overrides:
    spec.runPolicy.backoffLimit: 0
    spec.runPolicy.cleanPodPolicy: None
    spec.runPolicy.ttlSecondsAfterFinished: null
    spec.tfReplicaSpecs.*.restartPolicy: Never
  succeeded: object.status.conditions.exists(c, c.type == "Succeeded" && c.status == "True")
  failed: object.status.conditions.exists(c, c.type == "Failed" && c.status == "True")
  logs:
    # Parameter servers never end.
    pods: pod.metadata.?labels[?"training.kubeflow.org/replica-type"].orValue("") != "ps"
    container: tensorflow
---
apiVersion: quietbench.dev/v1alpha1
kind: WorkloadKind
metadata: {name: xgboostjob}
spec:
  apiVersion: kubeflow.org/v1
  kind: XGBoostJob
  podTemplates: ["spec.xgbReplicaSpecs.*.template"]
  overrides:
    spec.runPolicy.backoffLimit: 0
    spec.runPolicy.cleanPodPolicy: None
    spec.runPolicy.ttlSecondsAfterFinished: null
    spec.xgbReplicaSpecs.*.restartPolicy: Never
  succeeded: object.status.conditions.exists(c, c.type == "Succeeded" && c.status == "True")
  failed: object.status.conditions.exists(c, c.type == "Failed" && c.status == "True")
  logs: {container: xgboost}
---
apiVersion: quietbench.dev/v1alpha1
kind: WorkloadKind
metadata: {name: paddlejob}
spec:
  apiVersion: kubeflow.org/v1
  kind: PaddleJob
  podTemplates: ["spec.paddleReplicaSpecs.*.template"]
  overrides:
    spec.runPolicy.backoffLimit: 0
    spec.runPolicy.cleanPodPolicy: None
    spec.runPolicy.ttlSecondsAfterFinished: null
    spec.paddleReplicaSpecs.*.restartPolicy: Never
  succeeded: object.status.conditions.exists(c, c.type == "Succeeded" && c.status == "True")
  failed: object.status.conditions.exists(c, c.type == "Failed" && c.status == "True")
  logs: {container: paddle}
---
apiVersion: quietbench.dev/v1alpha1
kind: WorkloadKind
metadata: {name: jaxjob}
spec:
  apiVersion: kubeflow.org/v1
  kind: JAXJob
  podTemplates: ["spec.jaxReplicaSpecs.*.template"]
  overrides:
    spec.runPolicy.backoffLimit: 0
    spec.runPolicy.cleanPodPolicy: None
    spec.runPolicy.ttlSecondsAfterFinished: null
    spec.jaxReplicaSpecs.*.restartPolicy: Never
  succeeded: object.status.conditions.exists(c, c.type == "Succeeded" && c.status == "True")
  failed: object.status.conditions.exists(c, c.type == "Failed" && c.status == "True")
  logs: {container: jax}
---
apiVersion: quietbench.dev/v1alpha1
kind: WorkloadKind
metadata: {name: trainjob}
spec:
  apiVersion: trainer.kubeflow.org/v1alpha1
  kind: TrainJob
  succeeded: object.status.conditions.exists(c, c.type == "Complete" && c.status == "True")
  failed: object.status.conditions.exists(c, c.type == "Failed" && c.status == "True")
  logs:
    pods: pod.metadata.labels["jobset.sigs.k8s.io/replicatedjob-name"] in ["node", "launcher"]
    container: node
