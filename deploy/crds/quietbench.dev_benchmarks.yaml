---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: benchmarks.quietbench.dev
spec:
  group: quietbench.dev
  names:
    categories:
    - quietbench
    kind: Benchmark
    listKind: BenchmarkList
    plural: benchmarks
    shortNames:
    - bench
    singular: benchmark
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.progress
      name: Trials
      type: string
    - jsonPath: .status.trials.failed
      name: Failed
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Benchmark runs a workload in several variants, on quiet nodes that it has to
          itself, and compares them. A variant is one combination of matrix values, a
          profile and a build. Each run of a variant is a Trial.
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
            description: Spec says what to run and how to compare it.
            properties:
              allowThrottling:
                description: |-
                  AllowThrottling counts runs in which a container hit its own CPU limit. Set it if the limit is part of
                  what is measured. By default such a run fails.
                type: boolean
              bisect:
                description: Bisect searches the builds for the one that made a result
                  worse. `quietbench bisect` writes it.
                properties:
                  budget:
                    description: Budget is the most runs to make. Setups and warm-ups
                      do not count. The default is 200.
                    format: int32
                    maximum: 2000
                    minimum: 12
                    type: integer
                type: object
              buildConfigs:
                description: BuildConfigs names OpenShift BuildConfigs in this namespace.
                  Each completed Build adds its image to the builds.
                items:
                  type: string
                maxItems: 16
                type: array
                x-kubernetes-list-type: set
              buildValues:
                additionalProperties:
                  type: string
                description: BuildValues lets builds be short names. It maps a build
                  to what templates read as {{ .build }} in its place.
                maxProperties: 1000
                type: object
              builds:
                description: Builds are the versions or images to compare. Templates
                  read the current one as {{ .build }}.
                items:
                  type: string
                maxItems: 1000
                type: array
                x-kubernetes-list-type: set
              cancelled:
                description: |-
                  Cancelled ends the Benchmark now, as its deadline would: unfinished Trials are deleted, and results are kept.
                  Without it, the Benchmark goes on.
                type: boolean
              compare:
                description: |-
                  Compare names the axes whose values are compared with each other: profile, build, or parameters of the matrix.
                  The variant with the first value of each is the baseline. The default is profile and build.
                  Each combination of the other axes is a scenario. Scenarios are reported side by side, and never compared.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: set
              customMetrics:
                description: CustomMetrics are read from the log by regular expression
                  or JSONPath.
                items:
                  description: CustomMetric reads a number from a log that no parser
                    knows.
                  properties:
                    better:
                      description: Better says which way is an improvement. The default
                        is lower for times and higher for all else.
                      enum:
                      - higher
                      - lower
                      type: string
                    jsonPath:
                      description: JSONPath finds the number in a JSON document in
                        the log, as in {.result.rate}.
                      maxLength: 1024
                      type: string
                    name:
                      description: Name is the metric's name.
                      maxLength: 63
                      minLength: 1
                      type: string
                    regex:
                      description: Regex is matched against each line. Its first group
                        is the number, and the last match counts.
                      maxLength: 1024
                      type: string
                    unit:
                      description: Unit is the unit that the log uses, such as ms
                        or MiB/s. Known units are converted to base units.
                      maxLength: 32
                      type: string
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set either regex or jsonPath
                    rule: has(self.regex) != has(self.jsonPath)
                maxItems: 32
                type: array
              deadline:
                description: |-
                  Deadline fails the whole Benchmark if it has not finished this long after it was created or last edited.
                  Time spent waiting for nodes counts. By default there is none.
                pattern: ^([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,3}$
                type: string
              everyNode:
                description: EveryNode runs all repetitions on each node that matches
                  the placement, and gives each node a verdict.
                type: boolean
              exclude:
                description: Exclude drops each variant that has all the values of
                  an entry. An entry may also name profile and build.
                items:
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                  description: 'Params maps a parameter''s name to its value: a scalar,
                    a list, or a map whose fields vary together.'
                  type: object
                maxItems: 1000
                type: array
              gateLimit:
                description: |-
                  GateLimit is the failIfWorse that a caller will apply to the metrics without one of their own. It only tells
                  when to stop repeating. `quietbench run --fail-if-worse` writes it.
                pattern: ^[0-9]+(\.[0-9]+)? ?%$
                type: string
              history:
                description: |-
                  History pairs each new build with the one before it, looks for steps and creep, and prunes old Trials.
                  The results and the gate are those of the newest build.
                properties:
                  keep:
                    description: Keep is the number of builds whose Trials are kept.
                      The default is 20.
                    format: int32
                    maximum: 200
                    minimum: 1
                    type: integer
                type: object
              include:
                description: Include adds combinations to those of the matrix. Each
                  gives a value for every parameter.
                items:
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                  description: 'Params maps a parameter''s name to its value: a scalar,
                    a list, or a map whose fields vary together.'
                  type: object
                maxItems: 1000
                type: array
              inputs:
                description: |-
                  Inputs are the objects that were applied with the Benchmark. `quietbench run` writes them, so that a
                  change to one of them is an edit of the Benchmark.
                items:
                  description: Input is an object that a Benchmark's results depend
                    on, such as a ConfigMap.
                  properties:
                    generatedName:
                      description: GeneratedName is the object's name in the cluster,
                        if that differs. References in the workload are changed to
                        it.
                      type: string
                    kind:
                      description: Kind is the object's kind.
                      type: string
                    name:
                      description: Name is the name by which the templates refer to
                        the object.
                      type: string
                    version:
                      description: |-
                        Version changes whenever the object does, and tells nothing of its content.
                        A new version of a ConfigMap or a Secret runs everything again.
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                maxItems: 1000
                type: array
              matrix:
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                description: |-
                  Matrix maps each parameter to a list of values, or to a range: {from, to, step} or {from, to, factor}.
                  Every combination is run. A value is a scalar, or a map whose fields vary together.
                  Templates read the current value as {{ .name }}.
                maxProperties: 32
                type: object
              metric:
                description: |-
                  Metric selects the metric by which variants are compared. The default is the first that the parser reports.
                  Each of its label sets is a result of its own, such as each benchmark of a suite.
                properties:
                  better:
                    description: Better overrides the direction that the parser gives.
                    enum:
                    - higher
                    - lower
                    type: string
                  labels:
                    additionalProperties:
                      description: Text is a value that may be written as a string,
                        a number or a boolean.
                      x-kubernetes-preserve-unknown-fields: true
                    description: Labels must all be on the metric.
                    type: object
                  name:
                    description: Name is the metric's name. By default any name matches.
                    type: string
                type: object
              metrics:
                description: |-
                  Metrics selects several metrics to compare, each with its own limits. They come after metric, if that is set.
                  The first is the headline, which every run must report and which the tuner optimizes.
                items:
                  description: ComparedMetric is a metric to compare, with the limits
                    at which the gate fails.
                  properties:
                    better:
                      description: Better overrides the direction that the parser
                        gives.
                      enum:
                      - higher
                      - lower
                      type: string
                    failIfWorse:
                      description: |-
                        FailIfWorse fails the gate if a variant is worse than its baseline by more than this, as in 3%.
                        With everyNode and no variants to compare, it is how much worse than its like nodes a node may be.
                      pattern: ^[0-9]+(\.[0-9]+)? ?%$
                      type: string
                    labels:
                      additionalProperties:
                        description: Text is a value that may be written as a string,
                          a number or a boolean.
                        x-kubernetes-preserve-unknown-fields: true
                      description: Labels must all be on the metric.
                      type: object
                    max:
                      description: Max fails the gate if a variant's median is higher.
                        It is a number in the base unit, or has a unit, as in 5ms.
                      x-kubernetes-preserve-unknown-fields: true
                    min:
                      description: Min fails the gate if a variant's median is lower.
                        It is a number in the base unit, or has a unit, as in 2Gbit/s.
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: Name is the metric's name. By default any name
                        matches.
                      type: string
                  type: object
                maxItems: 32
                type: array
              parallelism:
                description: Parallelism is the most blocks that run at once; 1 is
                  sequential. By default all free nodes are used.
                format: int32
                minimum: 1
                type: integer
              parser:
                description: |-
                  Parser names the tool whose log to read. By default it is detected, and an unknown tool is measured
                  by the run's duration. "none" reads no log and measures the duration.
                type: string
              pause:
                description: Pause is the time to wait between two trials.
                pattern: ^([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,3}$
                type: string
              placement:
                description: Placement says which nodes to use. The planner sets its
                  group, profile and search space.
                properties:
                  anyZone:
                    description: |-
                      AnyZone lets the group's nodes be in different zones. By default they have the same
                      value of the label topology.kubernetes.io/zone, or all lack it.
                    type: boolean
                  avoidNodes:
                    description: AvoidNodes names nodes to use only if no other is
                      free. Other zones than theirs are tried first.
                    items:
                      type: string
                    maxItems: 32
                    type: array
                  group:
                    description: |-
                      Group makes the pods of a namespace that name the same group share their nodes.
                      A pod without a group gets a node to itself.
                    maxLength: 63
                    type: string
                  nodeSelectorTerms:
                    description: |-
                      NodeSelectorTerms are ORed, and the requirements of a term are ANDed.
                      No terms means any pool node. matchFields takes any field of the Node by
                      its JSON path, and Gt and Lt compare integers, quantities and versions.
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
                                description: The label key that the selector applies
                                  to.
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
                                description: The label key that the selector applies
                                  to.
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
                  nodes:
                    description: Nodes is how many nodes the group needs. It gets
                      all or none. The default is 1.
                    format: int32
                    maximum: 1024
                    minimum: 1
                    type: integer
                  profile:
                    description: Profile names the TuningProfile to apply before the
                      pod is bound.
                    type: string
                  searchSpace:
                    description: SearchSpace names the SearchSpace that allows Settings.
                    type: string
                  settings:
                    additionalProperties:
                      description: Text is a value that may be written as a string,
                        a number or a boolean.
                      x-kubernetes-preserve-unknown-fields: true
                    description: Settings are node settings to apply. Each must be
                      a knob of the SearchSpace, with a value that it allows.
                    maxProperties: 256
                    type: object
                  tunesMachine:
                    description: |-
                      TunesMachine says that some run of the group changes a setting of the whole machine. Nodes that share a
                      kernel with the group's, as in kind, are then left unused meanwhile. The planner sets it.
                    type: boolean
                  utilization:
                    description: |-
                      Utilization says how busy a node may be. By default a node is refused
                      when more than 50% of its CPU is requested.
                    properties:
                      deviation:
                        description: 'Deviation makes Low and High relative: percentage
                          points below and above the pool''s mean.'
                        type: boolean
                      high:
                        additionalProperties:
                          type: number
                        description: High makes a node Busy when it is above the percentage
                          in any resource listed.
                        type: object
                      low:
                        additionalProperties:
                          type: number
                        description: Low makes a node Quiet when it is at or below
                          the percentage in every resource listed.
                        type: object
                      require:
                        description: 'Require is the busiest class of node to accept.
                          The default is Moderate: a node that is neither Quiet nor
                          Busy.'
                        enum:
                        - Quiet
                        - Moderate
                        type: string
                      source:
                        description: |-
                          Source says how usage is measured: by the pods' Requests (the default), or by the
                          load that the Metrics API or Prometheus reports.
                        enum:
                        - Requests
                        - Metrics
                        - Prometheus
                        type: string
                    type: object
                type: object
              profiles:
                description: Profiles are the names of TuningProfiles to run under.
                  "default" leaves the node's settings as they are.
                items:
                  type: string
                maxItems: 100
                type: array
                x-kubernetes-list-type: set
              repetitions:
                description: |-
                  Repetitions is the number of blocks. A block runs each variant of a scenario once, in random order, on the
                  same nodes. With {min, max, precision}, blocks are added until the confidence intervals are that narrow.
                  By default there are 5 to 20, until the precision is 2% or a change is clear. Under a gate, there are 3 to 20,
                  until it is decided.
                properties:
                  max:
                    description: Max is the number of blocks at which to stop, whatever
                      the precision. The default is 20.
                    format: int32
                    type: integer
                  min:
                    description: Min is the number of blocks that always run. The
                      default is 5, or 3 under a gate if no precision is set.
                    format: int32
                    type: integer
                  precision:
                    description: |-
                      Precision is the half-width of the confidence intervals at which to stop. The default is 2%,
                      which is not waited for once a change is clear or a gate is decided.
                    type: string
                x-kubernetes-preserve-unknown-fields: true
              reruns:
                description: Reruns is how many times a trial is run again after noise
                  or a lost node has disturbed it. The default is 3.
                format: int32
                maximum: 10
                minimum: 0
                type: integer
              retries:
                description: Retries is how many times a failed trial is run again.
                  The default is 0.
                format: int32
                maximum: 10
                minimum: 0
                type: integer
              runID:
                description: |-
                  RunID is any text. When it changes, all Trials are superseded and everything runs again.
                  `quietbench run` changes it if a gate cannot rest on earlier runs.
                maxLength: 63
                type: string
              seed:
                description: Seed decides the order within blocks, and the tuner's
                  choices.
                format: int64
                type: integer
              stopAfterFailures:
                description: |-
                  StopAfterFailures ends the Benchmark when this many trials have failed and none has succeeded.
                  An edit or a new build starts the count again. The default is 3, and 0 never stops.
                format: int32
                minimum: 0
                type: integer
              suspend:
                description: |-
                  Suspend stops new trials from starting. Those that wait for a node are deleted.
                  Those that run finish, and their nodes are freed.
                type: boolean
              timeout:
                description: |-
                  Timeout fails a trial that takes longer. Time spent waiting for a node or in a queue does not count.
                  The default is 1h.
                pattern: ^([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,3}$
                type: string
              ttlAfterFinished:
                description: |-
                  TTLAfterFinished deletes the Benchmark, and with it its results, this long after it has finished.
                  By default it is kept.
                pattern: ^([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,3}$
                type: string
              tuning:
                description: Tuning searches for the best settings in each scenario,
                  and compares them with the baseline.
                properties:
                  constraints:
                    description: |-
                      Constraints are CEL expressions over the params and the search space's knobs, such as knobs.threads * 2 <= 64.
                      Settings that make one false are never tried.
                    items:
                      maxLength: 512
                      type: string
                    maxItems: 16
                    type: array
                  duration:
                    description: |-
                      Duration is the time for the search and for comparing its best settings with the baseline.
                      The search ends early enough for both to fit.
                    pattern: ^([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,3}$
                    type: string
                  goal:
                    description: Goal is a formula to optimize. It becomes each run's
                      metric "goal", and the headline.
                    properties:
                      better:
                        description: Better says which way is an improvement.
                        enum:
                        - higher
                        - lower
                        type: string
                      formula:
                        description: Formula is a CEL expression over metrics, in
                          base units, and knobs, such as metrics.throughput / knobs.cores.
                        maxLength: 512
                        minLength: 1
                        type: string
                    required:
                    - better
                    - formula
                    type: object
                  limits:
                    description: Limits are bounds on other metrics. Settings that
                      break one are not recommended.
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
                  pairs:
                    description: |-
                      Pairs is the fewest blocks that compare the best settings with the baseline. They run even beyond trials and
                      duration. Raise it to measure the same settings further: more trials would search for new ones.
                    format: int32
                    maximum: 1000
                    minimum: 1
                    type: integer
                  params:
                    description: Params are workload parameters to search too. Templates
                      read them like those of the matrix. Each needs a default.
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
                          description: Scale is Log for a knob whose ratios matter
                            more than its differences.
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
                          description: Values are the choices of a knob that is not
                            a range.
                          items:
                            description: Text is a value that may be written as a
                              string, a number or a boolean.
                            x-kubernetes-preserve-unknown-fields: true
                          maxItems: 256
                          type: array
                        when:
                          description: When is a CEL expression over other knobs,
                            such as knobs.gc == "g1". Unless it is true, this knob
                            is not set.
                          maxLength: 512
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 40
                    type: array
                  searchSpace:
                    description: SearchSpace names the node settings that may be tried.
                    type: string
                  startFrom:
                    description: StartFrom guides the search by an earlier one. `quietbench
                      run --start-from` writes it.
                    properties:
                      better:
                        description: Better says which way was an improvement.
                        enum:
                        - higher
                        - lower
                        type: string
                      metric:
                        description: Metric names what the values are, with its labels.
                          It is empty if that is not known.
                        maxLength: 1024
                        type: string
                      runs:
                        description: Runs are oldest first.
                        items:
                          description: EarlierRun is one run of an earlier search.
                          properties:
                            knobs:
                              additionalProperties:
                                description: Text is a value that may be written as
                                  a string, a number or a boolean.
                                x-kubernetes-preserve-unknown-fields: true
                              allOf:
                              - maxProperties: 256
                              - maxProperties: 40
                              description: Knobs has each knob whose value is known,
                                also if that was its default.
                              type: object
                            node:
                              description: Node is where it ran.
                              type: string
                            value:
                              description: Value is the measurement. It is absent
                                if the run failed.
                              type: number
                          type: object
                        maxItems: 200
                        minItems: 1
                        type: array
                    required:
                    - better
                    - runs
                    type: object
                  trials:
                    description: |-
                      Trials is the most trials for each scenario, including those that compare the best settings with the baseline.
                      The default is 60, or 500 with a duration.
                    format: int32
                    maximum: 500
                    minimum: 12
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: name a searchSpace, or list params to search
                  rule: has(self.searchSpace) || has(self.params)
              warmups:
                description: |-
                  Warmups is the number of runs at the start of each block whose results are not counted.
                  They cycle through the block's variants.
                format: int32
                maximum: 100
                minimum: 0
                type: integer
              workload:
                description: Workload is the object that each trial creates.
                properties:
                  container:
                    description: Container names the container whose log holds the
                      result. By default the WorkloadKind decides.
                    type: string
                  kind:
                    description: Kind names a WorkloadKind. The default is Job.
                    type: string
                  metadata:
                    description: Metadata is put on the object. That of its pods belongs
                      in the template.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations are put on the object.
                        maxProperties: 64
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels are put on the object, such as kueue.x-k8s.io/queue-name.
                        maxProperties: 64
                        type: object
                    type: object
                  server:
                    description: |-
                      Server is a Go template of a Pod's spec. Each trial starts that pod first, and the workload once it
                      is ready. The workload's containers find its address in $QUIETBENCH_SERVER.
                    maxLength: 262144
                    type: string
                  setup:
                    description: |-
                      Setup is a template of the same kind. It runs once at the start of each block, on the block's nodes and with
                      the server, and is not measured. It can read only the values that all variants of a block share.
                    maxLength: 262144
                    type: string
                  template:
                    description: Template is a Go template of the object's spec, in
                      YAML.
                    maxLength: 262144
                    minLength: 1
                    type: string
                required:
                - template
                type: object
            required:
            - workload
            type: object
          status:
            description: Status shows the progress. The results are in the Trials.
            properties:
              bisect:
                description: Bisect has the suspects of spec.bisect, and in the end
                  the culprit.
                properties:
                  change:
                    description: Change compares the last suspect with Previous if
                      fresh pairs have confirmed that, and otherwise the two ends.
                    properties:
                      high:
                        description: High is its upper end, or null.
                        nullable: true
                        type: number
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels tell the result from others of that metric.
                        type: object
                      low:
                        description: Low is the lower end of the ratio's confidence
                          interval, or null.
                        nullable: true
                        type: number
                      metric:
                        description: Metric is the metric's name.
                        type: string
                      ratio:
                        description: Ratio is null for a change from zero.
                        nullable: true
                        type: number
                      scenario:
                        description: Scenario is the scenario's name, or empty.
                        type: string
                      verdict:
                        description: Verdict is better, worse or unclear.
                        type: string
                    required:
                    - metric
                    - scenario
                    - verdict
                    type: object
                  culprit:
                    description: Culprit is the build that fresh pairs have shown
                      to be worse than Previous.
                    type: string
                  message:
                    description: Message says what is being compared or, in the end,
                      what was found.
                    type: string
                  previous:
                    description: Previous is the last build before the culprit or
                      the suspects.
                    type: string
                  runs:
                    description: Runs counts those made so far.
                    format: int32
                    type: integer
                  skipped:
                    description: Skipped are the builds that did not run.
                    items:
                      type: string
                    maxItems: 1000
                    type: array
                  suspects:
                    description: Suspects are the builds that may have made the change,
                      oldest first. They are empty if the ends do not differ.
                    items:
                      type: string
                    maxItems: 1000
                    type: array
                required:
                - message
                - runs
                type: object
              builds:
                description: |-
                  Builds are the images that the BuildConfigs have produced. They stay when their Builds are pruned.
                  With spec.history, they stay only until they have been measured.
                items:
                  type: string
                maxItems: 100
                type: array
              conditions:
                description: Conditions are Accepted and Finished.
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
              history:
                description: History has the builds that spec.history has measured,
                  and the steps among them.
                properties:
                  builds:
                    description: Builds sums up the last 200 builds that have been
                      measured, oldest first.
                    items:
                      description: BuildSummary is what the runs of one build have
                        shown.
                      properties:
                        anchor:
                          description: 'Anchor is the build against which later ones
                            are checked for creep: the first since the last step.'
                          properties:
                            name:
                              description: Name is the entry in spec.builds or status.builds.
                              type: string
                            value:
                              description: Value is the entry in spec.buildValues,
                                if there is one.
                              type: string
                          required:
                          - name
                          type: object
                        archive:
                          description: Archive is the URL of the build's saved results.
                            They are archived once a later build has been measured.
                          type: string
                        changes:
                          description: Changes compares the build with its reference
                            in the first 4 results. Steps are looked for in all.
                          items:
                            description: Change is one result of a build, divided
                              by that of an earlier build.
                            properties:
                              high:
                                description: High is its upper end, or null.
                                nullable: true
                                type: number
                              labels:
                                additionalProperties:
                                  type: string
                                description: Labels tell the result from others of
                                  that metric.
                                type: object
                              low:
                                description: Low is the lower end of the ratio's confidence
                                  interval, or null.
                                nullable: true
                                type: number
                              metric:
                                description: Metric is the metric's name.
                                type: string
                              ratio:
                                description: Ratio is null for a change from zero.
                                nullable: true
                                type: number
                              scenario:
                                description: Scenario is the scenario's name, or empty.
                                type: string
                              verdict:
                                description: Verdict is better, worse or unclear.
                                type: string
                            required:
                            - metric
                            - scenario
                            - verdict
                            type: object
                          maxItems: 4
                          type: array
                        failure:
                          description: Failure says why the build gave no number.
                            Such a build is never a reference.
                          type: string
                        gone:
                          description: Gone names the earlier builds that were wanted
                            as a reference, and no longer ran.
                          items:
                            type: string
                          maxItems: 8
                          type: array
                        name:
                          description: Name is the entry in spec.builds or status.builds.
                          type: string
                        number:
                          description: Number counts the history's builds from 1.
                          format: int32
                          type: integer
                        omittedSteps:
                          description: OmittedSteps counts the build's steps beyond
                            the 20 largest, which alone are listed.
                          format: int32
                          type: integer
                        reference:
                          description: Reference is the earlier build that it was
                            paired with. It is empty if none would run.
                          type: string
                        time:
                          description: Time is when its last trial ended.
                          format: date-time
                          type: string
                        value:
                          description: Value is the entry in spec.buildValues, if
                            there is one.
                          type: string
                      required:
                      - name
                      - number
                      type: object
                    maxItems: 200
                    type: array
                  forgotten:
                    description: Forgotten has a hash of the name of each build that
                      has left Builds, so that it does not run again.
                    items:
                      type: string
                    maxItems: 2000
                    type: array
                  omittedSteps:
                    description: OmittedSteps counts the steps that have made room
                      for later ones.
                    format: int32
                    type: integer
                  steps:
                    description: Steps are the last 100 confirmed changes, oldest
                      first.
                    items:
                      description: Step is a lasting change of one result.
                      properties:
                        build:
                          description: Build is the first build that has the change.
                          type: string
                        creep:
                          description: Creep is true if the change has built up over
                            the builds since Previous, and is not Build's alone.
                          type: boolean
                        high:
                          description: High is its upper end, or null.
                          nullable: true
                          type: number
                        labels:
                          additionalProperties:
                            type: string
                          description: Labels tell the result from others of that
                            metric.
                          type: object
                        low:
                          description: Low is the lower end of the ratio's confidence
                            interval, or null.
                          nullable: true
                          type: number
                        metric:
                          description: Metric is the metric's name.
                          type: string
                        previous:
                          description: Previous is the build that it is compared with.
                          type: string
                        ratio:
                          description: Ratio is null for a change from zero.
                          nullable: true
                          type: number
                        scenario:
                          description: Scenario is the scenario's name, or empty.
                          type: string
                        time:
                          description: Time is when Build was measured.
                          format: date-time
                          type: string
                        untested:
                          description: Untested counts the builds between the two
                            that did not run. The change may be theirs.
                          format: int32
                          type: integer
                        verdict:
                          description: Verdict is better, worse or unclear.
                          type: string
                      required:
                      - build
                      - metric
                      - previous
                      - scenario
                      - verdict
                      type: object
                    maxItems: 100
                    type: array
                type: object
              leftOutNodes:
                description: |-
                  LeftOutNodes match the placement of an everyNode Benchmark, and cannot run its workload or have not
                  finished a trial yet.
                items:
                  type: string
                type: array
              message:
                description: Message says what the Benchmark waits for, or why it
                  failed.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              phase:
                description: Phase sums up the conditions.
                enum:
                - Blocked
                - Running
                - Suspended
                - Succeeded
                - Failed
                type: string
              progress:
                description: Progress is finished trials out of those now expected,
                  as in 12/40.
                type: string
              startTime:
                description: |-
                  StartTime is when the Benchmark was created, was last edited, or went on after it had finished.
                  The deadline counts from it.
                format: date-time
                type: string
              trials:
                description: Trials counts the Trials by state. It leaves out those
                  that an edit of the Benchmark has superseded.
                properties:
                  active:
                    description: Active trials are waiting for a node or running.
                    format: int32
                    type: integer
                  disturbed:
                    description: Disturbed trials met noise or lost their node, and
                      are left out of the results.
                    format: int32
                    type: integer
                  expected:
                    description: Expected is the total as far as it is known. It grows
                      with retries, and while the precision is not reached.
                    format: int32
                    type: integer
                  failed:
                    description: Failed trials have no metrics.
                    format: int32
                    type: integer
                  succeeded:
                    description: Succeeded trials have metrics that count.
                    format: int32
                    type: integer
                required:
                - active
                - disturbed
                - expected
                - failed
                - succeeded
                type: object
              tuning:
                description: Tuning has the outcome of the search in each of the first
                  8 scenarios. `quietbench results` shows them all.
                items:
                  description: TuningOutcome is what the tuner found in one scenario.
                  properties:
                    best:
                      additionalProperties:
                        description: Text is a value that may be written as a string,
                          a number or a boolean.
                        x-kubernetes-preserve-unknown-fields: true
                      description: Best has the best values that the search found,
                        for the knobs that differ from their defaults.
                      maxProperties: 256
                      type: object
                    improved:
                      description: Improved is true when paired runs, made after the
                        search, show Best to be better than the baseline.
                      type: boolean
                    matter:
                      description: Matter names the knobs of Best that clearly improve
                        the metric, the largest gain first.
                      items:
                        type: string
                      maxItems: 40
                      type: array
                    message:
                      description: Message gives the gain with its confidence interval,
                        or says why there is none.
                      type: string
                    morePairs:
                      description: |-
                        MorePairs forecasts how many more pairs of runs would prove a promising Best.
                        If there is no interval yet, it is the number that an interval needs.
                      format: int32
                      type: integer
                    promising:
                      description: Promising is true when those runs favour Best,
                        and are too few to prove it.
                      type: boolean
                    scenario:
                      description: Scenario is the scenario's name.
                      type: string
                  required:
                  - improved
                  type: object
                maxItems: 8
                type: array
              warnings:
                description: Warnings are possible mistakes in the spec that do not
                  stop it from running.
                items:
                  type: string
                maxItems: 10
                type: array
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: the name must have at most 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
