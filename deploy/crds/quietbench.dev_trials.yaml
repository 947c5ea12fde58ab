---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: trials.quietbench.dev
spec:
  group: quietbench.dev
  names:
    categories:
    - quietbench
    kind: Trial
    listKind: TrialList
    plural: trials
    singular: trial
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.variant
      name: Variant
      type: string
    - jsonPath: .spec.block
      name: Block
      type: integer
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.nodes[0].name
      name: Node
      type: string
    - jsonPath: .status.metrics[0].value
      name: Value
      type: number
    - jsonPath: .status.metrics[0].unit
      name: Unit
      type: string
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.purpose
      name: Purpose
      priority: 1
      type: string
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Trial is one run of one variant, and the record of its result. The planner
          writes it. Deleting a Trial makes the planner run it again.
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
            description: Spec says what runs. It cannot be changed.
            properties:
              attempt:
                description: Attempt numbers, from 0, the Trials with this variant
                  and purpose in this block. A retry or a rerun adds 1.
                format: int32
                type: integer
              avoidNodes:
                description: |-
                  AvoidNodes are the nodes on which noise has disturbed this block, or that a pod has ruled out.
                  They are used only if no other is free.
                items:
                  type: string
                maxItems: 32
                type: array
              baseline:
                description: Baseline is the variant that the others of this scenario
                  are compared with.
                type: string
              benchmark:
                description: Benchmark is the name of the Benchmark that made this
                  Trial.
                type: string
              benchmarkUID:
                description: BenchmarkUID is that Benchmark's UID, which tells it
                  from earlier ones of the same name.
                type: string
              block:
                description: Block numbers the scenario's repetitions from 0. For
                  a Search trial it numbers the tuner's proposals.
                format: int32
                type: integer
              blocks:
                description: |-
                  Blocks is how many this variant had been given when the Trial was made, if that is more than the minimum.
                  All of them run before the results are looked at again.
                format: int32
                type: integer
              build:
                description: Build is the variant's build.
                type: string
              candidate:
                description: Candidate is set if Knobs are the best values that a
                  search found, which this trial is to confirm.
                properties:
                  effects:
                    description: Effects has the tuner's estimate for each knob that
                      the search varied, the largest gain first.
                    items:
                      description: |-
                        KnobEffect is what the tuner's model expects of one knob, with the others as the candidate has them.
                        It rests on the search's runs, and is no paired comparison.
                      properties:
                        high:
                          description: High is the upper end of that range.
                          type: number
                        knob:
                          description: Knob is the knob's name.
                          type: string
                        low:
                          description: Low is the lower end of the range to which
                            the model gives a probability of 90 %.
                          type: number
                        ratio:
                          description: Ratio is the metric with Value, divided by
                            that with the knob's default.
                          type: number
                        value:
                          description: Value is the candidate's. For a knob that the
                            candidate leaves alone, it is the most promising one that
                            was tried.
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - high
                      - knob
                      - low
                      - ratio
                      - value
                      type: object
                    maxItems: 40
                    type: array
                  limits:
                    description: Limits are the bounds on other metrics that these
                      settings must keep.
                    items:
                      description: Limit bounds a metric. It needs min, max or failIfWorse.
                      properties:
                        failIfWorse:
                          description: FailIfWorse is how much worse than the baseline's
                            the metric may be, as in 5%.
                          pattern: ^[0-9]+(\.[0-9]+)? ?%$
                          type: string
                        max:
                          description: Max is the highest value allowed. It is a number
                            in the base unit, or has a unit, as in 5ms.
                          x-kubernetes-preserve-unknown-fields: true
                        metric:
                          description: Metric is the one to bound.
                          properties:
                            better:
                              description: Better overrides the direction that the
                                parser gives.
                              enum:
                              - higher
                              - lower
                              type: string
                            labels:
                              additionalProperties:
                                description: Text is a value that may be written as
                                  a string, a number or a boolean.
                                x-kubernetes-preserve-unknown-fields: true
                              description: Labels must all be on the metric.
                              type: object
                            name:
                              description: Name is the metric's name. By default any
                                name matches.
                              type: string
                          type: object
                        min:
                          description: Min is the lowest value allowed. It is a number
                            in the base unit, or has a unit, as in 2Gbit/s.
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - metric
                      type: object
                    maxItems: 8
                    type: array
                  matter:
                    description: Matter names the knobs that clearly improve the metric,
                      the largest gain first.
                    items:
                      type: string
                    maxItems: 40
                    type: array
                  node:
                    description: Node has all the node settings that the trial runs
                      with, including those of the baseline's profile.
                    properties:
                      allowDangerous:
                        description: AllowDangerous names settings to accept although
                          they can cut a node off, run a program or not be undone.
                        items:
                          type: string
                        maxItems: 256
                        type: array
                      dropCaches:
                        description: DropCaches empties the page cache before each
                          trial.
                        type: boolean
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
                        description: TunedProfile names an existing TuneD profile
                          to start from. It needs the Node Tuning Operator.
                        pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,252}$
                        type: string
                      unsafePodSysctls:
                        description: |-
                          UnsafePodSysctls is true if the kubelets allow these settings in pods (--allowed-unsafe-sysctls).
                          Without it, a pod with its own network can get only the sysctls that Kubernetes calls safe.
                        type: boolean
                    type: object
                type: object
              check:
                description: |-
                  Check is the comparison of two builds that the trial is part of, in a history or a bisection.
                  Each has blocks of its own.
                properties:
                  build:
                    description: Build is the later build.
                    type: string
                  number:
                    description: Number is the build's number in a history. In a bisection
                      it counts the checks from 1.
                    format: int32
                    type: integer
                  reference:
                    description: Reference is the earlier build. It is empty if Build
                      runs alone.
                    type: string
                  stage:
                    description: Stage says what the comparison is for.
                    enum:
                    - Screen
                    - Confirm
                    - ScreenCreep
                    - ConfirmCreep
                    - Probe
                    type: string
                required:
                - build
                - number
                - stage
                type: object
              criteria:
                description: |-
                  Criteria is a hash of the Benchmark's timeout and the metrics that it requires.
                  A trial that timed out or lacked a metric runs again when the hash changes.
                type: string
              edition:
                description: |-
                  Edition is a hash of the whole Benchmark, its builds and its profiles. stopAfterFailures
                  counts only the failures with the current hash, so any edit or new build starts that count again.
                type: string
              group:
                description: Group is the placement group, which keeps its nodes from
                  one trial to the next.
                type: string
              index:
                description: Index is the variant's position among all variants when
                  the Trial was made. Results are sorted by it.
                format: int32
                type: integer
              knobDefaults:
                additionalProperties:
                  description: Text is a value that may be written as a string, a
                    number or a boolean.
                  x-kubernetes-preserve-unknown-fields: true
                description: KnobDefaults has the default of each knob, in a Search
                  trial. It is empty text for a knob without one.
                maxProperties: 256
                type: object
              knobs:
                additionalProperties:
                  description: Text is a value that may be written as a string, a
                    number or a boolean.
                  x-kubernetes-preserve-unknown-fields: true
                description: Knobs are the tuner's choices, node settings and workload
                  parameters alike. Absent knobs keep their defaults.
                maxProperties: 256
                type: object
              node:
                description: Node is the node that an everyNode Benchmark pins this
                  trial to.
                type: string
              notBefore:
                description: NotBefore delays the start, for the Benchmark's pause.
                format: date-time
                type: string
              params:
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                description: Params are the variant's matrix values.
                type: object
              partners:
                description: Partners are the other nodes that such a trial is pinned
                  to, if it needs several.
                items:
                  type: string
                type: array
              profile:
                description: Profile is the TuningProfile's name, or "default".
                type: string
              purpose:
                description: |-
                  Purpose is why the trial runs. Measure and Confirm trials are compared. A Setup or a Warmup is not,
                  a Search trial tries settings that the tuner proposes, and a Confirm trial measures the best of those again.
                enum:
                - Setup
                - Warmup
                - Measure
                - Search
                - Confirm
                type: string
              revision:
                description: |-
                  Revision is a hash of all that affects this variant's results, such as the workload, its values and its profile.
                  When an edit changes the hash, the Trial is labelled superseded and the variant runs again.
                type: string
              scenario:
                description: Scenario shows the variant's values on the axes that
                  are not compared. It is empty if there are none.
                type: string
              sequence:
                description: Sequence numbers, from 0, all the Trials of this block
                  in the order in which they were made.
                format: int32
                type: integer
              settings:
                additionalProperties:
                  description: Text is a value that may be written as a string, a
                    number or a boolean.
                  x-kubernetes-preserve-unknown-fields: true
                description: Settings are the node settings asked for.
                maxProperties: 256
                type: object
              setupHold:
                description: SetupHold is the ID of the hold under which the block
                  was set up. Under any other, the trial is disturbed.
                type: string
              variant:
                description: Variant is the variant's name, which shows its value
                  on each axis, as in profile=default,streams=4.
                type: string
            required:
            - attempt
            - baseline
            - benchmark
            - block
            - group
            - index
            - profile
            - purpose
            - revision
            - sequence
            - variant
            type: object
            x-kubernetes-validations:
            - message: a Trial's spec cannot be changed
              rule: self == oldSelf
          status:
            description: Status is the record of the run.
            properties:
              admissionTime:
                description: AdmissionTime is when the workload left a queue, if it
                  waited in one.
                format: date-time
                type: string
              archive:
                description: Archive says why a log is not in the archive. It is absent
                  once all are there, and if there is no archive.
                properties:
                  message:
                    description: Message says why the log is delayed or lost.
                    type: string
                  state:
                    description: State is Pending for the first seconds, Delayed while
                      the archive is slow or fails, and Lost if the log is given up.
                    enum:
                    - Pending
                    - Delayed
                    - Lost
                    type: string
                required:
                - state
                type: object
              blockedSince:
                description: |-
                  BlockedSince is set while the workload or a pod cannot be created, or a pod fits no node or cannot be set up.
                  The trial fails if that lasts for five minutes, or for its timeout if that is shorter.
                format: date-time
                type: string
              containers:
                description: Containers are the containers that ran, with their images
                  and limits.
                items:
                  description: ContainerRecord describes one container of a trial.
                  properties:
                    counted:
                      description: Counted is true if its log holds the result.
                      type: boolean
                    image:
                      description: Image is the image as the pod's spec names it.
                      type: string
                    imageID:
                      description: ImageID is the digest that the runtime reported.
                      type: string
                    injected:
                      description: Injected is true for a container that the template
                        did not ask for, such as a mesh's proxy.
                      type: boolean
                    limits:
                      additionalProperties:
                        anyOf:
                        - type: integer
                        - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      description: Limits are its resource limits.
                      type: object
                    name:
                      description: Name is the container's name.
                      type: string
                    node:
                      description: Node is where its pod ran.
                      type: string
                    pod:
                      description: Pod is its pod's name.
                      type: string
                    qosClass:
                      description: QOSClass is its pod's class.
                      type: string
                  required:
                  - image
                  - name
                  - node
                  type: object
                maxItems: 32
                type: array
              endTime:
                description: EndTime is when the outcome was recorded.
                format: date-time
                type: string
              hold:
                description: Hold is the reservation of nodes that the trial ran under.
                  Only trials of the same hold are compared as a pair.
                properties:
                  expires:
                    description: Expires is when the Hold would have been ended.
                    format: date-time
                    type: string
                  id:
                    description: ID is the Hold's ID.
                    type: string
                required:
                - expires
                - id
                type: object
              log:
                description: Log is the URL of the archived log.
                type: string
              logTail:
                description: LogTail is the end of the log of a trial that failed,
                  or that is in the first block.
                type: string
              message:
                description: Message says the same in a sentence, or what the trial
                  waits for.
                type: string
              metrics:
                description: Metrics are the run's results, and then what it used.
                  The first is the one that the Benchmark compares by.
                items:
                  description: Metric is one number from a run.
                  properties:
                    better:
                      description: Better says which way is an improvement.
                      enum:
                      - higher
                      - lower
                      type: string
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels tell apart metrics of one name, such as
                        the points of a curve.
                      type: object
                    name:
                      description: Name says what was measured, such as throughput.
                      type: string
                    resolution:
                      description: |-
                        Resolution is the smallest step of the measurement, in Unit, such as that of the last digit that a tool prints.
                        No confidence interval is narrower. It is 0 for an exact count. Without it, the last digit of Value is taken.
                      type: number
                    unit:
                      description: 'Unit is a base unit: s, bytes, bytes/s, bit/s,
                        1/s or FLOP/s.'
                      type: string
                    usage:
                      description: Usage is true for what the run itself used, such
                        as CPU time. Such a metric is not from the log.
                      type: boolean
                    value:
                      description: Value is in Unit.
                      type: number
                  required:
                  - better
                  - name
                  - unit
                  - value
                  type: object
                maxItems: 5000
                type: array
              nodes:
                description: Nodes says where the trial ran, and under which conditions.
                items:
                  description: NodeRecord describes one node as it was during a trial.
                  properties:
                    architecture:
                      description: Architecture is the node's kubernetes.io/arch label.
                      type: string
                    cachesDropped:
                      description: CachesDropped is true if the page cache was dropped
                        before the run.
                      type: boolean
                    cpus:
                      description: CPUs is the node's CPU capacity.
                      format: int32
                      type: integer
                    instanceType:
                      description: InstanceType is the node's node.kubernetes.io/instance-type
                        label.
                      type: string
                    kernel:
                      description: Kernel is the kernel's version.
                      type: string
                    machine:
                      description: Machine describes the CPU.
                      properties:
                        cpuModel:
                          description: CPUModel is the processor's name.
                          type: string
                        governor:
                          description: Governor is the CPU frequency governor, if
                            the node has one.
                          type: string
                      type: object
                    name:
                      description: Name is the node's name.
                      type: string
                    noise:
                      description: Noise was measured during the run. It is absent
                        if the node was not checked for noise.
                      properties:
                        cpuPressurePercent:
                          description: CPUPressurePercent is the share of time in
                            which some task waited for a CPU.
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
                          description: MemoryPressurePercent is the share of time
                            in which some task waited for memory.
                          type: number
                        outsideCores:
                          description: OutsideCores is CPU time used on the same machine
                            outside a node that is a container. It is not judged.
                          type: number
                        pressureUnknown:
                          description: PressureUnknown is true if the kernel does
                            not report pressure. The three percentages then mean nothing.
                          type: boolean
                        stealPercent:
                          description: StealPercent is CPU time that the hypervisor
                            gave to others.
                          type: number
                        throttledPercent:
                          description: ThrottledPercent is the share of scheduling
                            periods in which the holder's pods hit their CPU limit.
                          type: number
                      required:
                      - cpuPressurePercent
                      - foreignCPUPercent
                      - ioPressurePercent
                      - memoryPressurePercent
                      - stealPercent
                      - throttledPercent
                      type: object
                    settingWarnings:
                      description: SettingWarnings has a sentence for each setting
                        that the kernel rounded, or that does not reach the workload.
                      items:
                        type: string
                      maxItems: 512
                      type: array
                    settings:
                      additionalProperties:
                        description: Text is a value that may be written as a string,
                          a number or a boolean.
                        x-kubernetes-preserve-unknown-fields: true
                      description: Settings are the values that were read back after
                        the run.
                      maxProperties: 256
                      type: object
                    settingsUnverified:
                      description: SettingsUnverified is true if settings were asked
                        for, and nothing could tell whether the node took them.
                      type: boolean
                    skippedSettings:
                      description: SkippedSettings names the optional settings that
                        the node lacks.
                      items:
                        type: string
                      maxItems: 256
                      type: array
                    unreserved:
                      description: Unreserved is true for the machine of a local run.
                        Its noise is the average over all runs, and is not judged.
                      type: boolean
                    usageOmitted:
                      description: UsageOmitted counts the pods whose usage did not
                        fit in the node's report. Their roles have no usage metrics.
                      format: int32
                      type: integer
                    zone:
                      description: Zone is the node's topology.kubernetes.io/zone
                        label.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              omittedMetrics:
                description: OmittedMetrics names the metrics of which the log had
                  results that did not fit in this status.
                items:
                  type: string
                maxItems: 100
                type: array
              otherLogs:
                description: OtherLogs is the URL of the archived logs of all other
                  containers, such as init containers and sidecars.
                type: string
              outcome:
                description: Outcome is set once, when the run has ended.
                enum:
                - Succeeded
                - Failed
                - Disturbed
                type: string
              parser:
                description: Parser is the tool whose log was read, or "none" if the
                  metric is the run's duration.
                type: string
              phase:
                description: Phase is Waiting, Running or the outcome.
                enum:
                - Waiting
                - Running
                - Succeeded
                - Failed
                - Disturbed
                type: string
              reason:
                description: Reason says in a word why the trial failed, was disturbed
                  or waits, or that it left out some logs.
                type: string
              ruledOutNodes:
                description: RuledOutNodes are the nodes that the trial gave up, because
                  one of its pods could not join the others there.
                items:
                  type: string
                maxItems: 32
                type: array
              serverLog:
                description: ServerLog is the URL of the archived logs of the server's
                  containers, each under a line that names it.
                type: string
              serverLogTail:
                description: ServerLogTail is the end of the server's log in such
                  a trial.
                type: string
              startTime:
                description: StartTime is when the first pod was seen on a node.
                format: date-time
                type: string
              workload:
                description: Workload is the object that was created for this trial.
                properties:
                  apiVersion:
                    description: APIVersion is the object's group and version.
                    type: string
                  kind:
                    description: Kind is the object's kind. Its name is the Trial's.
                    type: string
                  uid:
                    description: UID tells the object from a later one of the same
                      name.
                    type: string
                required:
                - apiVersion
                - kind
                - uid
                type: object
            type: object
            x-kubernetes-validations:
            - message: an outcome is recorded once
              rule: '!has(oldSelf.outcome) || (has(self.outcome) && self.outcome ==
                oldSelf.outcome)'
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
