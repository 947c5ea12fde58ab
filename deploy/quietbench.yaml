# Generated from deploy/chart by `make generate`. DO NOT EDIT.
apiVersion: v1
kind: Namespace
metadata:
  name: quietbench-system
  # The agent needs the node's network, /proc and /sys.
  labels: {pod-security.kubernetes.io/enforce: privileged}
---
# Source: quietbench/templates/server.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: quietbench
  namespace: "quietbench-system"
  labels:
    app.kubernetes.io/name: quietbench
    app.kubernetes.io/component: server
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: quietbench
      app.kubernetes.io/component: server
  policyTypes: [Ingress]
  ingress:
  - ports: [{port: 9443}, {port: 8443}]
  - ports: [{port: 8080}, {port: 8082}, {port: 8084}]
    from: [{"namespaceSelector":{}}]

---
# Source: quietbench/templates/server.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: quietbench
  namespace: "quietbench-system"
  labels:
    app.kubernetes.io/name: quietbench
    app.kubernetes.io/component: server
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: quietbench
      app.kubernetes.io/component: server
---
# Source: quietbench/templates/agent.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: quietbench-agent
  namespace: "quietbench-system"
  labels:
    app.kubernetes.io/name: quietbench
    app.kubernetes.io/component: agent
---
# Source: quietbench/templates/server-rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: quietbench
  namespace: "quietbench-system"
  labels:
    app.kubernetes.io/name: quietbench
    app.kubernetes.io/component: server
  annotations: {}
---
# Source: quietbench/templates/certificates.yaml
# `quietbench certs` fills it in.
apiVersion: v1
kind: Secret
metadata:
  name: quietbench-tls
  namespace: "quietbench-system"
  labels:
    app.kubernetes.io/name: quietbench
    app.kubernetes.io/component: server
---
# Source: quietbench/templates/scheduler.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: quietbench-scheduler
  namespace: "quietbench-system"
  labels:
    app.kubernetes.io/name: quietbench
    app.kubernetes.io/component: server
data:
  config.yaml: |
    apiVersion: kubescheduler.config.k8s.io/v1
    kind: KubeSchedulerConfiguration
    # With a sample, the extender could refuse every node that it is shown.
    percentageOfNodesToScore: 100
    leaderElection:
      resourceName: quietbench-scheduler
      resourceNamespace: "quietbench-system"
    profiles:
    - schedulerName: quietbench
    extenders:
    - urlPrefix: http://127.0.0.1:8888
      filterVerb: filter
      prioritizeVerb: prioritize
      bindVerb: bind
      preemptVerb: preempt
      # This outvotes the built-in scores.
      weight: 1000
      httpTimeout: 30s
      nodeCacheCapable: true
      ignorable: false

---
# Source: quietbench/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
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
---
# Source: quietbench/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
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
---
# Source: quietbench/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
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
---
# Source: quietbench/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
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
---
# Source: quietbench/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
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
---
# Source: quietbench/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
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


---
# Source: quietbench/templates/agent.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: quietbench-agent}
rules:
- {apiGroups: [quietbench.dev], resources: [benchnodes], verbs: [get, list, watch, create]}
- {apiGroups: [quietbench.dev], resources: [benchnodes/status], verbs: [patch]}
- {apiGroups: [""], resources: [pods], verbs: [list, watch]}
# On OpenShift, no other stock SCC admits the node's files, its namespaces and these capabilities together.
- {apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: [privileged], verbs: [use]}
---
# Source: quietbench/templates/certificates.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: quietbench-certs}
rules:
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames: [quietbench]
  verbs: [get, update]
---
# Source: quietbench/templates/server-rbac.yaml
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
# Source: quietbench/templates/server-rbac.yaml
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
# Source: quietbench/templates/server-rbac.yaml
# `quietbench kinds install` adds to this. No role of the chart may: were both deleted at once,
# the aggregation controller could create this one again.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: quietbench-workloads}
aggregationRule:
  clusterRoleSelectors:
  - matchLabels: {quietbench.dev/aggregate-to-workloads: "true"}
---
# Source: quietbench/templates/user-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quietbench-view
  labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
rules:
- {apiGroups: [quietbench.dev], resources: [benchmarks, trials], verbs: [get, list, watch]}
---
# Source: quietbench/templates/user-rbac.yaml
# Trials and a Benchmark's status are the record of what was measured, so only the planner writes them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quietbench-edit
  labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}
rules:
- {apiGroups: [quietbench.dev], resources: [benchmarks], verbs: [get, list, watch, create, update, patch, delete, deletecollection]}
- {apiGroups: [quietbench.dev], resources: [trials], verbs: [get, list, watch, delete, deletecollection]}
---
# Source: quietbench/templates/user-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: quietbench-catalog}
rules:
- {apiGroups: [quietbench.dev], resources: [tuningprofiles, searchspaces, workloadkinds], verbs: [get, list, watch]}
---
# Source: quietbench/templates/user-rbac.yaml
# For `explain` and `capacity`. It shows every namespace's pods, so it is bound to nobody.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: quietbench-explain}
rules:
- {apiGroups: [""], resources: [nodes, pods], verbs: [get, list, watch]}
- {apiGroups: [quietbench.dev], resources: [benchnodes, trials], verbs: [get, list, watch]}
- {apiGroups: [metrics.k8s.io], resources: [nodes], verbs: [list]}
- {apiGroups: [resource.k8s.io], resources: [deviceclasses], verbs: [list, watch]}

---
# Source: quietbench/templates/agent.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: quietbench-agent}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "quietbench-agent"}
subjects:
- {kind: ServiceAccount, name: quietbench-agent, namespace: "quietbench-system"}
---
# Source: quietbench/templates/certificates.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: quietbench-certs}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "quietbench-certs"}
subjects:
- {kind: ServiceAccount, name: quietbench, namespace: "quietbench-system"}

---
# Source: quietbench/templates/server-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: quietbench-extender}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "quietbench-extender"}
subjects:
- {kind: ServiceAccount, name: quietbench, namespace: "quietbench-system"}
---
# Source: quietbench/templates/server-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: quietbench-planner}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "quietbench-planner"}
subjects:
- {kind: ServiceAccount, name: quietbench, namespace: "quietbench-system"}
---
# Source: quietbench/templates/server-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: quietbench-workloads}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "quietbench-workloads"}
subjects:
- {kind: ServiceAccount, name: quietbench, namespace: "quietbench-system"}
---
# Source: quietbench/templates/server-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: quietbench-kube-scheduler}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:kube-scheduler"}
subjects:
- {kind: ServiceAccount, name: quietbench, namespace: "quietbench-system"}
---
# Source: quietbench/templates/server-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: quietbench-volume-scheduler}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:volume-scheduler"}
subjects:
- {kind: ServiceAccount, name: quietbench, namespace: "quietbench-system"}
---
# Source: quietbench/templates/user-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: quietbench-catalog}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: quietbench-catalog}
subjects: [{"apiGroup":"rbac.authorization.k8s.io","kind":"Group","name":"system:authenticated"}]
---
# Source: quietbench/templates/server-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: quietbench
  namespace: "quietbench-system"
  labels:
    app.kubernetes.io/name: quietbench
    app.kubernetes.io/component: server
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [quietbench-planner, quietbench-scheduler, quietbench-nto], verbs: [get, update]}
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
- {apiGroups: [""], resources: [secrets], resourceNames: [quietbench-tls], verbs: [get, update]}
---
# Source: quietbench/templates/server-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: quietbench
  namespace: "quietbench-system"
  labels:
    app.kubernetes.io/name: quietbench
    app.kubernetes.io/component: server
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: quietbench}
subjects:
- {kind: ServiceAccount, name: quietbench, namespace: "quietbench-system"}

---
# Source: quietbench/templates/agent.yaml
apiVersion: v1
kind: Service
metadata:
  name: quietbench-agent
  namespace: "quietbench-system"
  labels:
    app.kubernetes.io/name: quietbench
    app.kubernetes.io/component: agent
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: quietbench
    app.kubernetes.io/component: agent
  ports:
  - {name: agent-metrics, port: 9711}
---
# Source: quietbench/templates/server.yaml
apiVersion: v1
kind: Service
metadata:
  name: quietbench
  namespace: "quietbench-system"
  labels:
    app.kubernetes.io/name: quietbench
    app.kubernetes.io/component: server
spec:
  selector:
    app.kubernetes.io/name: quietbench
    app.kubernetes.io/component: server
  ports:
  - {name: pod-webhook, port: 9443, targetPort: 9443}
  - {name: benchmark-webhook, port: 9444, targetPort: 8443}
  - {name: extender-metrics, port: 8080}
  - {name: planner-metrics, port: 8082}
---
# Source: quietbench/templates/agent.yaml
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: quietbench-agent
  namespace: "quietbench-system"
  labels:
    app.kubernetes.io/name: quietbench
    app.kubernetes.io/component: agent
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: quietbench
      app.kubernetes.io/component: agent
  template:
    metadata:
      labels:
        app.kubernetes.io/name: quietbench
        app.kubernetes.io/component: agent
    spec:
      serviceAccountName: quietbench-agent
      priorityClassName: ""
      imagePullSecrets: []
      # Many sysctls belong to one of these namespaces.
      hostNetwork: true
      hostIPC: true
      nodeSelector: {}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions: [{key: quietbench.dev/pool, operator: Exists}]
      tolerations: [{operator: Exists}]
      containers:
      - name: agent
        image: "localhost/quietbench:0.1.0"
        imagePullPolicy: IfNotPresent
        args:
        - agent
        - --node=$(NODE_NAME)
        - --procfs=/host/proc
        - --sysfs=/host/sys
        - --pod-logs=/host/pod-logs
        - --state-dir=/state
        - --metrics-listen=:9711
        - --health-listen=:9712
        env:
        - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
        resources: {"requests":{"cpu":"10m","memory":"64Mi"}}
        readinessProbe:
          httpGet: {path: /readyz, port: 9712}
          periodSeconds: 2
        livenessProbe:
          httpGet: {path: /healthz, port: 9712}
          periodSeconds: 20
          timeoutSeconds: 5
        securityContext:
          appArmorProfile:
            type: Unconfined
          capabilities:
            add:
            - NET_ADMIN
            - SYS_ADMIN
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsUser: 0
          seLinuxOptions:
            type: spc_t
          seccompProfile:
            type: RuntimeDefault
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - {name: proc, mountPath: /host/proc}
        - {name: sys, mountPath: /host/sys}
        - {name: pod-logs, mountPath: /host/pod-logs, readOnly: true}
        - {name: state, mountPath: /state}
      volumes:
      - {name: proc, hostPath: {path: /proc}}
      - {name: sys, hostPath: {path: /sys}}
      - {name: pod-logs, hostPath: {path: /var/log/pods}}
      - {name: state, hostPath: {path: "/var/lib/quietbench", type: DirectoryOrCreate}}
---
# Source: quietbench/templates/server.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quietbench
  namespace: "quietbench-system"
  labels:
    app.kubernetes.io/name: quietbench
    app.kubernetes.io/component: server
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: quietbench
      app.kubernetes.io/component: server
  template:
    metadata:
      labels:
        app.kubernetes.io/name: quietbench
        app.kubernetes.io/component: server
      annotations:
        kubectl.kubernetes.io/default-container: planner
        quietbench.dev/scheduler-config: "3452987f1e45c67638deffdd61ed8c5b863d10c22c50fb3765099ce934e63ed5"
    spec:
      serviceAccountName: quietbench
      priorityClassName: ""
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
        runAsUser: 65532
        fsGroup: 65532
      imagePullSecrets: []
      nodeSelector: {}
      tolerations: [{"key":"quietbench.dev/reserved","operator":"Exists"}]
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            preference:
              matchExpressions: [{key: quietbench.dev/pool, operator: DoesNotExist}]
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: quietbench
            app.kubernetes.io/component: server
      initContainers:
      - name: first-certs
        image: "localhost/quietbench:0.1.0"
        imagePullPolicy: IfNotPresent
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        terminationMessagePolicy: FallbackToLogsOnError
        resources:
          requests: {cpu: 1m, memory: 32Mi}
        volumeMounts:
        - {name: certs, mountPath: /certs}
        args:
        - certs
        - --cert-dir=/certs
        - --lifetime=8760h
        - "--scheduler-identity=quietbench-scheduler"
        - --once
      containers:
      - name: extender
        image: "localhost/quietbench:0.1.0"
        imagePullPolicy: IfNotPresent
        args:
        - extender
        - --listen=127.0.0.1:8888
        - --webhook-listen=:9443
        - --metrics-listen=:8080
        - --health-listen=:8081
        - "--scheduler-identity=quietbench-scheduler"
        - --cert-dir=/certs
        - --verbosity=0
        - --cluster-scheduler=false
        - --max-nodes-per-pool=0
        - --max-nodes-per-namespace=0
        - --max-hold=6h
        - --start-deadline=2m
        - --agent-wait=5m
        - --usage-interval=15s
        - --usage-max-age=3m
        resources: {"requests":{"cpu":"50m","memory":"128Mi"}}
        readinessProbe:
          httpGet: {path: /readyz, port: 8081}
          periodSeconds: 2
        livenessProbe:
          httpGet: {path: /healthz, port: 8081}
          periodSeconds: 20
          timeoutSeconds: 5
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - {name: certs, mountPath: /certs, readOnly: true}
      - name: planner
        image: "localhost/quietbench:0.1.0"
        imagePullPolicy: IfNotPresent
        args:
        - planner
        - --lease-namespace=quietbench-system
        - --webhook-listen=:8443
        - --metrics-listen=:8082
        - --health-listen=:8083
        - --cert-dir=/certs
        - --verbosity=0
        - --cluster-scheduler=false
        - --max-nodes-per-pool=0
        - --max-nodes-per-namespace=0
        - --max-hold=6h
        - --start-deadline=2m
        - --agent-wait=5m
        - --usage-interval=15s
        - --usage-max-age=3m
        resources: {"requests":{"cpu":"50m","memory":"256Mi"}}
        readinessProbe:
          httpGet: {path: /readyz, port: 8083}
          periodSeconds: 2
        livenessProbe:
          httpGet: {path: /healthz, port: 8083}
          periodSeconds: 20
          timeoutSeconds: 5
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - {name: certs, mountPath: /certs, readOnly: true}
        - {name: tmp, mountPath: /tmp}
      - name: scheduler
        image: "registry.k8s.io/kube-scheduler:v1.30.3"
        command: [kube-scheduler, --config=/scheduler/config.yaml, --authentication-skip-lookup]
        resources: {"requests":{"cpu":"50m","memory":"128Mi"}}
        livenessProbe:
          httpGet: {path: /healthz, port: 10259, scheme: HTTPS}
          periodSeconds: 20
          timeoutSeconds: 5
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - {name: scheduler, mountPath: /scheduler, readOnly: true}
      - name: certs
        image: "localhost/quietbench:0.1.0"
        imagePullPolicy: IfNotPresent
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        terminationMessagePolicy: FallbackToLogsOnError
        resources:
          requests: {cpu: 1m, memory: 32Mi}
        volumeMounts:
        - {name: certs, mountPath: /certs}
        args:
        - certs
        - --cert-dir=/certs
        - --lifetime=8760h
        - "--scheduler-identity=quietbench-scheduler"
      volumes:
      - name: certs
        emptyDir: {medium: Memory}
      - {name: tmp, emptyDir: {}}
      - {name: scheduler, configMap: {name: quietbench-scheduler}}
---
# Source: quietbench/templates/webhooks.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: quietbench
  annotations:
    # Otherwise AKS rewrites the namespaceSelector, and an upgrade conflicts with it.
    admissions.enforcer/disabled: "true"
webhooks:
- name: pods.quietbench.dev
  clientConfig:
    service: {namespace: "quietbench-system", name: quietbench, port: 9443, path: /mark-pod}
  objectSelector:
    matchExpressions: [{key: quietbench.dev/benchmark, operator: Exists}]
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  failurePolicy: Fail
  sideEffects: None
  admissionReviewVersions: [v1]
# This one sees ordinary pods, so it must neither refuse them nor keep them long.
- name: owned-pods.quietbench.dev
  clientConfig:
    service: {namespace: "quietbench-system", name: quietbench, port: 9443, path: /mark-owned-pod}
  namespaceSelector:
    matchLabels: {quietbench.dev/mark-pods: "true"}
  objectSelector:
    matchExpressions: [{key: quietbench.dev/benchmark, operator: DoesNotExist}]
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  failurePolicy: Ignore
  timeoutSeconds: 3
  sideEffects: None
  admissionReviewVersions: [v1]
---
# Source: quietbench/templates/webhooks.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: quietbench
  annotations:
    # Otherwise AKS rewrites the namespaceSelector, and an upgrade conflicts with it.
    admissions.enforcer/disabled: "true"
webhooks:
- name: benchmarks.quietbench.dev
  clientConfig:
    service: {namespace: "quietbench-system", name: quietbench, port: 9444, path: /validate-benchmark}
  rules: [{apiGroups: [quietbench.dev], apiVersions: [v1alpha1], resources: [benchmarks], operations: [CREATE, UPDATE]}]
  # Deleting a Benchmark must work while the planner is down.
  matchConditions:
  - {name: spec-changes, expression: "oldObject == null || object.spec != oldObject.spec"}
  failurePolicy: Fail
  sideEffects: None
  admissionReviewVersions: [v1]

---
# Source: quietbench/templates/agent.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: quietbench-agent}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [quietbench.dev], apiVersions: ["*"], resources: [benchnodes, benchnodes/status], operations: [CREATE, UPDATE]}
  matchConditions:
  - name: is-agent
    expression: request.userInfo.username == "system:serviceaccount:quietbench-system:quietbench-agent"
  validations:
  - expression: object.metadata.name in request.userInfo.?extra[?"authentication.kubernetes.io/node-name"].orValue([])
    message: an agent may write only its own node's BenchNode
    reason: Forbidden
  - expression: request.operation != "CREATE" || !has(object.spec) || !(has(object.spec.hold) || has(object.spec.next))
    message: an agent may create only a free BenchNode
    reason: Forbidden
---
# Source: quietbench/templates/drain.yaml
# This has no effect until `quietbench drain` binds it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: quietbench-drained}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [quietbench.dev], apiVersions: ["*"], resources: [benchnodes], operations: [CREATE, UPDATE]}
  validations:
  - expression: '!object.?spec.?hold.hasValue() || (oldObject != null && oldObject.?spec.?hold.hasValue())'
    message: quietbench is drained, and holds no more nodes
    reason: Forbidden
---
# Source: quietbench/templates/agent.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: quietbench-agent}
spec: {policyName: quietbench-agent, validationActions: [Deny]}
