---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: searchspaces.quietbench.dev
spec:
  group: quietbench.dev
  names:
    categories:
    - quietbench
    kind: SearchSpace
    listKind: SearchSpaceList
    plural: searchspaces
    singular: searchspace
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
        description: SearchSpace lists the node settings that the tuner may try, and
          their ranges.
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
            description: Spec has the knobs.
            properties:
              allowDangerous:
                description: AllowDangerous names settings to accept although they
                  can cut a node off, run a program or not be undone.
                items:
                  type: string
                maxItems: 256
                type: array
              constraints:
                description: |-
                  Constraints are CEL expressions over the knobs, such as knobs["sysctl.vm.dirty_ratio"] <= 40.
                  Settings that make one false are never tried.
                items:
                  maxLength: 512
                  type: string
                maxItems: 16
                type: array
              description:
                description: Description says what the space is for.
                type: string
              knobs:
                description: Knobs are named like the settings of a TuningProfile.
                items:
                  description: |-
                    Knob is a number in a range, or one of a list of values. Numbers may be quoted,
                    and may be sizes such as 64Ki or times such as 5ms.
                  properties:
                    default:
                      description: |-
                        Default is the value in effect when the tuner does not set the knob. Without a default,
                        not setting the knob is one more choice for the tuner.
                      x-kubernetes-preserve-unknown-fields: true
                    max:
                      description: Max is the highest value.
                      x-kubernetes-preserve-unknown-fields: true
                    min:
                      description: Min is the lowest value.
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: Name is the setting's or the parameter's name.
                      maxLength: 253
                      minLength: 1
                      type: string
                    scale:
                      description: Scale is Log for a knob whose ratios matter more
                        than its differences.
                      enum:
                      - Linear
                      - Log
                      type: string
                    step:
                      description: |-
                        Step puts the values on the grid min + k × step. Without it they are
                        integers if min and max are, and otherwise any number.
                      x-kubernetes-preserve-unknown-fields: true
                    values:
                      description: Values are the choices of a knob that is not a
                        range.
                      items:
                        description: Text is a value that may be written as a string,
                          a number or a boolean.
                        x-kubernetes-preserve-unknown-fields: true
                      maxItems: 256
                      type: array
                    when:
                      description: When is a CEL expression over other knobs, such
                        as knobs.gc == "g1". Unless it is true, this knob is not set.
                      maxLength: 512
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 40
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              unsafePodSysctls:
                description: |-
                  UnsafePodSysctls is true if the kubelets allow these settings in pods (--allowed-unsafe-sysctls).
                  Without it, a pod with its own network can get only the sysctls that Kubernetes calls safe.
                type: boolean
            required:
            - knobs
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
