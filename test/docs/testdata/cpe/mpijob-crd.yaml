# A stand-in for the operator's manifests.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: mpijobs.kubeflow.org}
spec:
  group: kubeflow.org
  scope: Namespaced
  names: {kind: MPIJob, plural: mpijobs}
  versions:
  - name: v2beta1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
