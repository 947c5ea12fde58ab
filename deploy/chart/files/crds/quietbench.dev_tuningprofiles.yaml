---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: tuningprofiles.quietbench.dev
spec:
  group: quietbench.dev
  names:
    categories:
    - quietbench
    kind: TuningProfile
    listKind: TuningProfileList
    plural: tuningprofiles
    singular: tuningprofile
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.description
      name: Description
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: TuningProfile is a named set of node settings that any user may
          run under.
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
            description: Spec has the settings, and the nodes that can take them.
            properties:
              allowDangerous:
                description: AllowDangerous names settings to accept although they
                  can cut a node off, run a program or not be undone.
                items:
                  type: string
                maxItems: 256
                type: array
              description:
                description: Description says what the profile is for.
                type: string
              dropCaches:
                description: DropCaches empties the page cache before each trial.
                type: boolean
              nodeSelectorTerms:
                description: NodeSelectorTerms limit the profile to some nodes. They
                  must hold as well as the placement's.
                items:
                  description: |-
                    A null or empty node selector term matches no objects. The requirements of
                    them are ANDed.
                    The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                  properties:
                    matchExpressions:
                      description: A list of node selector requirements by node's
                        labels.
                      items:
                        description: |-
                          A node selector requirement is a selector that contains values, a key, and an operator
                          that relates the key and values.
                        properties:
                          key:
                            description: The label key that the selector applies to.
                            type: string
                          operator:
                            description: |-
                              Represents a key's relationship to a set of values.
                              Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                            type: string
                          values:
                            description: |-
                              An array of string values. If the operator is In or NotIn,
                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                              the values array must be empty. If the operator is Gt or Lt, the values
                              array must have a single element, which will be interpreted as an integer.
                              This array is replaced during a strategic merge patch.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - key
                        - operator
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    matchFields:
                      description: A list of node selector requirements by node's
                        fields.
                      items:
                        description: |-
                          A node selector requirement is a selector that contains values, a key, and an operator
                          that relates the key and values.
                        properties:
                          key:
                            description: The label key that the selector applies to.
                            type: string
                          operator:
                            description: |-
                              Represents a key's relationship to a set of values.
                              Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                            type: string
                          values:
                            description: |-
                              An array of string values. If the operator is In or NotIn,
                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                              the values array must be empty. If the operator is Gt or Lt, the values
                              array must have a single element, which will be interpreted as an integer.
                              This array is replaced during a strategic merge patch.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - key
                        - operator
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                  type: object
                  x-kubernetes-map-type: atomic
                maxItems: 64
                type: array
              optional:
                description: |-
                  Optional names those of the settings that are skipped on a node that lacks them. The results say
                  which were skipped. Any other setting that is missing fails the trial.
                items:
                  type: string
                maxItems: 256
                type: array
              settings:
                additionalProperties:
                  description: Text is a value that may be written as a string, a
                    number or a boolean.
                  x-kubernetes-preserve-unknown-fields: true
                description: |-
                  Settings maps a name to a value. Names are sysctl.NAME, sysfs./sys/PATH,
                  vm.transparent_hugepages, vm.transparent_hugepage.defrag, cpu.governor,
                  cpu.energy_performance_preference, cpu.energy_perf_bias, cpu.min_perf_pct,
                  cpu.max_perf_pct, cpu.no_turbo and cpu.boost.
                maxProperties: 256
                type: object
              tunedProfile:
                description: TunedProfile names an existing TuneD profile to start
                  from. It needs the Node Tuning Operator.
                pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,252}$
                type: string
              unsafePodSysctls:
                description: |-
                  UnsafePodSysctls is true if the kubelets allow these settings in pods (--allowed-unsafe-sysctls).
                  Without it, a pod with its own network can get only the sysctls that Kubernetes calls safe.
                type: boolean
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: the names default and auto-tuned are reserved
          rule: '!(self.metadata.name in [''default'', ''auto-tuned''])'
    served: true
    storage: true
    subresources: {}
