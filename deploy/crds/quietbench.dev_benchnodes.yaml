---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: benchnodes.quietbench.dev
spec:
  group: quietbench.dev
  names:
    categories:
    - quietbench
    kind: BenchNode
    listKind: BenchNodeList
    plural: benchnodes
    singular: benchnode
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.hold.namespace
      name: Namespace
      type: string
    - jsonPath: .spec.hold.group
      name: Group
      type: string
    - jsonPath: .status.activeProfile
      name: Profile
      type: string
    - jsonPath: .status.run.phase
      name: Run
      type: string
    - jsonPath: .status.conditions[?(@.type=="Quiet")].status
      name: Quiet
      type: string
    - jsonPath: .status.conditions[?(@.type=="Restored")].status
      name: Restored
      type: string
    - jsonPath: .status.backend
      name: Backend
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          BenchNode says who holds the pool node of the same name, and how it is tuned.
          A node without one is free. The extender writes the spec, by compare-and-swap,
          and the node's tuning back end (the agent, or the bridge to the Node Tuning
          Operator) writes the status.

          The extender sets spec.hold and spec.run. For each new run ID the back end
          restores the node, applies the settings, reads them back, waits until the
          node is idle, and reports Ready; only then is a pod bound. When the workload
          has ended the planner sets spec.run.ended, and the back end answers Closed,
          with a second read-back and the noise. When spec.run is removed the back end
          restores the node and removes status.run; only then is the taint lifted.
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
            description: Spec is the hold and the wanted settings.
            properties:
              hold:
                description: Hold reserves the node for one group of pods.
                properties:
                  expires:
                    description: Expires is when the group's pods are ended. The back
                      end then restores the node without being asked.
                    format: date-time
                    type: string
                  group:
                    description: Group is the placement's group, or the UID of a pod
                      that has none.
                    type: string
                  id:
                    description: ID is new for each reservation, and the same on all
                      of its nodes.
                    type: string
                  namespace:
                    description: Namespace is the group's namespace.
                    type: string
                  nodes:
                    description: Nodes is how many nodes the reservation has.
                    format: int32
                    type: integer
                  pods:
                    description: Pods may be bound to this node. A later pod of the
                      same role replaces one that has ended.
                    items:
                      description: HeldPod is a pod named in a hold.
                      properties:
                        name:
                          description: Name is the pod's name.
                          type: string
                        role:
                          description: Role identifies the pod within its group, such
                            as the server or a worker. A role keeps its node.
                          type: string
                        uid:
                          description: UID is the pod's UID.
                          type: string
                      required:
                      - name
                      - uid
                      type: object
                    type: array
                  pool:
                    description: Pool is the node's pool when the hold was taken.
                    type: string
                  releasing:
                    description: Releasing is set when the hold starts to end. No
                      pod is added or bound after that.
                    type: boolean
                  since:
                    description: Since is when the hold was taken.
                    format: date-time
                    type: string
                  tuned:
                    description: |-
                      Tuned is set once a run has asked for settings. The hold then ends only after
                      the back end has reported that the node is restored.
                    type: boolean
                  tunesMachine:
                    description: |-
                      TunesMachine is set if some run may change a setting of the whole machine.
                      No other node with the same kernel is held meanwhile.
                    type: boolean
                required:
                - expires
                - group
                - id
                - namespace
                - nodes
                - pool
                - since
                type: object
              next:
                description: Next reserves a node that was just freed, for a short
                  time, for the group whose turn it is.
                properties:
                  group:
                    description: Group is the group's name.
                    type: string
                  namespace:
                    description: Namespace is the group's namespace.
                    type: string
                  until:
                    description: Until is when other groups may take the node again.
                    format: date-time
                    type: string
                required:
                - group
                - namespace
                - until
                type: object
              run:
                description: Run has the settings for the current trial. Without it
                  the node has its original settings.
                properties:
                  allowDangerous:
                    description: AllowDangerous names settings to accept although
                      they can cut a node off, run a program or not be undone.
                    items:
                      type: string
                    maxItems: 256
                    type: array
                  dropCaches:
                    description: DropCaches empties the page cache before each trial.
                    type: boolean
                  ended:
                    description: Ended is set when the workload has ended. The back
                      end then reads the settings back and reports the noise.
                    type: boolean
                  id:
                    description: ID is new for each run. For a planned trial it is
                      the Trial's UID.
                    type: string
                  optional:
                    description: |-
                      Optional names those of the settings that are skipped on a node that lacks them. The results say
                      which were skipped. Any other setting that is missing fails the trial.
                    items:
                      type: string
                    maxItems: 256
                    type: array
                  podSettings:
                    description: |-
                      PodSettings names the settings that belong to a network or IPC namespace, and that this node's pods set
                      in namespaces of their own. The back end leaves the node's values alone, since any new pod would copy them.
                    items:
                      type: string
                    maxItems: 256
                    type: array
                  profile:
                    description: Profile is the name of the TuningProfile that the
                      settings came from, if any.
                    type: string
                  settings:
                    additionalProperties:
                      description: Text is a value that may be written as a string,
                        a number or a boolean.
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
                required:
                - id
                type: object
            type: object
            x-kubernetes-validations:
            - message: a run needs a hold
              rule: '!has(self.run) || has(self.hold)'
          status:
            description: Status is what the tuning back end has done and measured.
            properties:
              activeProfile:
                description: ActiveProfile is the TuningProfile or TuneD profile that
                  is now in effect.
                type: string
              backend:
                description: Backend is what tunes this node. It is empty if nothing
                  ever has.
                enum:
                - Agent
                - NodeTuningOperator
                type: string
              bootID:
                description: BootID identifies the boot during which this status was
                  written, as in the Node's status.nodeInfo.
                type: string
              conditions:
                description: Conditions are Quiet and Restored.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              heartbeat:
                description: Heartbeat is renewed every minute. After three minutes
                  without one, the back end counts as absent.
                format: date-time
                type: string
              machine:
                description: Machine describes the CPU, with the run's settings applied.
                properties:
                  cpuModel:
                    description: CPUModel is the processor's name.
                    type: string
                  governor:
                    description: Governor is the CPU frequency governor, if the node
                      has one.
                    type: string
                type: object
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              run:
                description: Run is the progress of spec.run. It is removed only once
                  the node is restored.
                properties:
                  cachesDropped:
                    description: CachesDropped is true if the page cache was dropped.
                    type: boolean
                  containers:
                    description: Containers says when the containers of a Closed run
                      started and ended. A pod's status has only whole seconds.
                    items:
                      description: ContainerTimes is when a container's cgroup appeared
                        on its node, and when it went.
                      properties:
                        end:
                          description: End is when it went.
                          format: date-time
                          type: string
                        id:
                          description: ID is the container's ID, without the runtime's
                            prefix.
                          type: string
                        resolution:
                          description: Resolution is the most by which the time from
                            Start to End can be wrong, in seconds.
                          type: number
                        start:
                          description: Start is when the cgroup appeared.
                          format: date-time
                          type: string
                      required:
                      - end
                      - id
                      - resolution
                      - start
                      type: object
                    maxItems: 64
                    type: array
                  disturbances:
                    description: |-
                      Disturbances says why a Closed run must not count: noise over a limit,
                      another pod on the node, or a setting that changed.
                    items:
                      type: string
                    maxItems: 16
                    type: array
                  id:
                    description: ID is the run's ID.
                    type: string
                  message:
                    description: Message explains Noisy, Failed and Interrupted.
                    type: string
                  noise:
                    description: |-
                      Noise is that of the idle check before the run, and once the phase is Closed, that of the run itself.
                      It is absent if the back end cannot measure.
                    properties:
                      cpuPressurePercent:
                        description: CPUPressurePercent is the share of time in which
                          some task waited for a CPU.
                        type: number
                      cpuSet:
                        description: CPUSet lists the CPUs that the holder's pods
                          could use.
                        type: string
                      foreignCPUPercent:
                        description: ForeignCPUPercent is CPU time not used by the
                          holder's pods, in percent of the node's CPUs.
                        type: number
                      foreignCores:
                        description: ForeignCores is the same CPU time, in cores.
                        type: number
                      foreignIOPS:
                        description: ForeignIOPS is disk operations a second that
                          were not the holder's. One counts once for each 64 KiB.
                        type: number
                      helperCores:
                        description: |-
                          HelperCores is CPU time outside the holder's pods that was taken for work on their behalf, such as
                          copying their logs. It is not part of ForeignCores.
                        type: number
                      idleCores:
                        description: 'IdleCores is the node''s idle level: the part
                          of ForeignCores that it uses when nothing happens.'
                        type: number
                      ioPressurePercent:
                        description: IOPressurePercent is the share of time in which
                          some task waited for I/O.
                        type: number
                      memoryPressurePercent:
                        description: MemoryPressurePercent is the share of time in
                          which some task waited for memory.
                        type: number
                      outsideCores:
                        description: OutsideCores is CPU time used on the same machine
                          outside a node that is a container. It is not judged.
                        type: number
                      pressureUnknown:
                        description: PressureUnknown is true if the kernel does not
                          report pressure. The three percentages then mean nothing.
                        type: boolean
                      stealPercent:
                        description: StealPercent is CPU time that the hypervisor
                          gave to others.
                        type: number
                      throttledPercent:
                        description: ThrottledPercent is the share of scheduling periods
                          in which the holder's pods hit their CPU limit.
                        type: number
                    required:
                    - cpuPressurePercent
                    - foreignCPUPercent
                    - ioPressurePercent
                    - memoryPressurePercent
                    - stealPercent
                    - throttledPercent
                    type: object
                  phase:
                    description: Phase is how far the run has come.
                    enum:
                    - Preparing
                    - Noisy
                    - Ready
                    - Failed
                    - Interrupted
                    - Closed
                    type: string
                  settingWarnings:
                    description: SettingWarnings has a sentence for each setting that
                      the kernel rounded, or that does not reach the workload.
                    items:
                      type: string
                    maxItems: 512
                    type: array
                  settings:
                    additionalProperties:
                      description: Text is a value that may be written as a string,
                        a number or a boolean.
                      x-kubernetes-preserve-unknown-fields: true
                    description: Settings are the values that were last read from
                      the node.
                    maxProperties: 256
                    type: object
                  settingsUnverified:
                    description: SettingsUnverified is true if the back end asked
                      for settings, and cannot tell whether the node took them.
                    type: boolean
                  skippedSettings:
                    description: SkippedSettings names the optional settings that
                      the node lacks.
                    items:
                      type: string
                    maxItems: 256
                    type: array
                  usage:
                    description: Usage is what the pods of a Closed run used.
                    items:
                      description: PodUsage is what one pod used. It lacks what the
                        kernel does not give, and what could not be told closely.
                      properties:
                        containers:
                          description: Containers are those that were seen. The pod's
                            sandbox may be among them.
                          items:
                            description: ContainerUsage is what one container used.
                            properties:
                              id:
                                description: ID is the container's ID, without the
                                  runtime's prefix.
                                type: string
                              used:
                                description: Used has an amount for each resource
                                  that was measured.
                                items:
                                  description: Amount is how much of one resource
                                    was used.
                                  properties:
                                    name:
                                      description: Name is that of the metric, such
                                        as cpu_time.
                                      type: string
                                    resolution:
                                      description: Resolution is the most by which
                                        Value can be wrong.
                                      type: number
                                    value:
                                      description: Value is in seconds or bytes, or
                                        is a count.
                                      type: number
                                  required:
                                  - name
                                  - resolution
                                  - value
                                  type: object
                                type: array
                            required:
                            - id
                            type: object
                          type: array
                        uid:
                          description: UID is the pod's.
                          type: string
                        used:
                          description: Used is what belongs to the pod as a whole,
                            such as its network traffic.
                          items:
                            description: Amount is how much of one resource was used.
                            properties:
                              name:
                                description: Name is that of the metric, such as cpu_time.
                                type: string
                              resolution:
                                description: Resolution is the most by which Value
                                  can be wrong.
                                type: number
                              value:
                                description: Value is in seconds or bytes, or is a
                                  count.
                                type: number
                            required:
                            - name
                            - resolution
                            - value
                            type: object
                          type: array
                      required:
                      - uid
                      type: object
                    maxItems: 256
                    type: array
                  usageOmitted:
                    description: UsageOmitted counts the pods that did not fit in
                      Usage.
                    format: int32
                    type: integer
                required:
                - id
                - phase
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
