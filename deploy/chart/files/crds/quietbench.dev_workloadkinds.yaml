---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: workloadkinds.quietbench.dev
spec:
  group: quietbench.dev
  names:
    categories:
    - quietbench
    kind: WorkloadKind
    listKind: WorkloadKindList
    plural: workloadkinds
    singular: workloadkind
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.apiVersion
      name: API
      type: string
    - jsonPath: .spec.kind
      name: Kind
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          WorkloadKind tells the planner how to run one kind of object. One with the
          name of a built-in kind replaces it. Names are matched in any letter case.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec describes the kind.
            properties:
              apiVersion:
                description: APIVersion is the workload's group and version.
                minLength: 1
                type: string
              failed:
                description: Failed is a CEL expression on `object` that is true when
                  the workload has failed.
                type: string
              install:
                description: Install is what `quietbench kinds install` applies.
                properties:
                  chart:
                    description: Chart is a Helm chart.
                    properties:
                      name:
                        description: Name is the chart's name in Repository, or else
                          its path or OCI reference.
                        type: string
                      namespace:
                        description: Namespace is the release's namespace.
                        type: string
                      release:
                        description: Release is the release's name. The default is
                          the WorkloadKind's.
                        type: string
                      repository:
                        description: Repository is the URL of a chart repository.
                        type: string
                      values:
                        description: Values is the content of a values file.
                        type: string
                      version:
                        description: Version is the chart's version. The default is
                          the latest.
                        type: string
                    required:
                    - name
                    type: object
                  manifests:
                    description: Manifests are files or URLs, each with any number
                      of documents.
                    items:
                      type: string
                    type: array
                type: object
              kind:
                description: Kind is the workload's kind. It must be namespaced.
                minLength: 1
                type: string
              logs:
                description: Logs says whose logs hold the result.
                properties:
                  container:
                    description: Container is the container to read. The default is
                      the template's first.
                    type: string
                  pods:
                    description: Pods is a CEL expression on `pod` that is true for
                      the pods whose logs count. By default all do.
                    type: string
                type: object
              overrides:
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                description: |-
                  Overrides maps a path in the object to the value that it gets, whatever the template says. A null removes
                  the field. Use them to keep a workload from retrying by itself and from deleting its pods.
                type: object
              podTemplates:
                description: |-
                  PodTemplates are the paths of the pod templates in the object, such as spec.template. A * stands for
                  each item of a list or map, and a lone dot for the object itself. With none, the webhook marks the pods.
                items:
                  type: string
                type: array
              succeeded:
                description: Succeeded is a CEL expression on `object` that is true
                  when the workload has succeeded.
                type: string
            required:
            - apiVersion
            - failed
            - kind
            - succeeded
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
