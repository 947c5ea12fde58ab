apiVersion: v1
kind: Node
metadata:
  annotations:
    cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"
    karpenter.sh/do-not-disrupt: "true"
    node.alpha.kubernetes.io/ttl: "0"
    quietbench.dev/added-annotations: cluster-autoscaler.kubernetes.io/scale-down-disabled
      karpenter.sh/do-not-disrupt
  creationTimestamp: "2026-12-26T08:52:55Z"
  labels:
    kubernetes.io/hostname: node-0
    kubernetes.io/os: linux
    quietbench.dev/pool: lab
  name: node-0
  uid: 4490d9e7-cd4d-4673-b6ae-07944bfd71b0
spec:
  taints:
  - effect: NoSchedule
    key: quietbench.dev/reserved
status:
  addresses:
  - address: 127.0.0.1
    type: InternalIP
  allocatable:
    cpu: "4"
    memory: 16Gi
    pods: "110"
  capacity:
    cpu: "4"
    memory: 16Gi
    pods: "110"
  conditions:
  - lastHeartbeatTime: null
    lastTransitionTime: null
    status: "True"
    type: Ready
  daemonEndpoints:
    kubeletEndpoint:
      Port: 43469
  nodeInfo:
    architecture: amd64
    bootID: 64122b5a-faee-4b9b-a375-9c5352e30b48
    containerRuntimeVersion: ""
    kernelVersion: 6.12.0
    kubeProxyVersion: ""
    kubeletVersion: v1.34.3
    machineID: ""
    operatingSystem: linux
    osImage: ""
    systemUUID: ""
---
apiVersion: quietbench.dev/v1alpha1
kind: TuningProfile
metadata:
  creationTimestamp: "2026-12-26T08:52:58Z"
  generation: 1
  name: low-swap
  uid: 0cf076f6-0c43-475f-8db1-f6c5266e8eac
spec:
  description: Swap as little as possible.
  settings:
    sysctl.vm.swappiness: "1"
    vm.transparent_hugepages: never
---
apiVersion: quietbench.dev/v1alpha1
kind: SearchSpace
metadata:
  creationTimestamp: "2026-12-26T08:52:58Z"
  generation: 1
  name: swap
  uid: fba71de3-4f0b-445a-93a5-312c1971d969
spec:
  knobs:
  - max: "100"
    min: "0"
    name: sysctl.vm.swappiness
    step: "50"
---
apiVersion: quietbench.dev/v1alpha1
kind: WorkloadKind
metadata:
  creationTimestamp: "2026-12-26T08:52:58Z"
  generation: 1
  name: plain-job
  uid: 215884ae-ab2e-4f18-8c77-573a3ab2ec31
spec:
  apiVersion: batch/v1
  failed: object.status.conditions.exists(c, c.type == 'Failed')
  kind: Job
  overrides:
    spec.backoffLimit: 0
    spec.template.spec.restartPolicy: Never
  podTemplates:
  - spec.template
  succeeded: object.status.conditions.exists(c, c.type == 'Complete')
---
apiVersion: quietbench.dev/v1alpha1
kind: BenchNode
metadata:
  creationTimestamp: "2026-12-26T08:52:58Z"
  finalizers:
  - quietbench.dev/release
  generation: 140
  labels:
    quietbench.dev/held: default
  name: node-0
  uid: a9033ebf-8e9a-47dd-81cf-0388df2a41dd
spec:
  hold:
    expires: "2126-12-02T08:53:40Z"
    group: unfinished-frab3do7ot53v
    id: 6bs2wjchhn4gd
    namespace: default
    nodes: 1
    pods:
    - name: unfinished-frab3do7ot53v-sd86k
      role: main
      uid: 46349354-4513-407a-87c7-e3771ea8a838
    pool: lab
    since: "2026-12-26T08:53:40Z"
    tuned: true
  run:
    id: 6e54525c-3967-4dd2-8dc6-5c0830122493
    profile: low-swap
    settings:
      sysctl.vm.swappiness: "1"
      vm.transparent_hugepages: never
status:
  activeProfile: low-swap
  backend: Agent
  bootID: 64122b5a-faee-4b9b-a375-9c5352e30b48
  conditions:
  - lastTransitionTime: "2026-12-26T08:53:40Z"
    message: ""
    reason: Tuned
    status: "False"
    type: Restored
  - lastTransitionTime: "2026-12-26T08:52:56Z"
    message: ""
    reason: Idle
    status: "True"
    type: Quiet
  heartbeat: "2026-12-26T08:52:55Z"
  machine:
    cpuModel: Simulated CPU
    governor: powersave
  observedGeneration: 140
  run:
    id: 6e54525c-3967-4dd2-8dc6-5c0830122493
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
    phase: Ready
    settings:
      sysctl.vm.swappiness: "1"
      vm.transparent_hugepages: never
---
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata:
  creationTimestamp: "2026-12-26T08:52:58Z"
  generation: 1
  name: comparison
  namespace: default
  uid: 94831693-b70b-4f37-b1c9-f6a2880361bb
spec:
  compare:
  - size
  customMetrics:
  - name: rate
    regex: rate (\d+)
    unit: 1/s
  matrix:
    size:
    - 1000
    - 1200
  repetitions: 6
  workload:
    template: 'template: {spec: {containers: [{name: main, image: app, args: [''{{
      .size }}'']}]}}'
status:
  conditions:
  - lastTransitionTime: "2026-12-26T08:52:58Z"
    message: ""
    observedGeneration: 1
    reason: Valid
    status: "True"
    type: Accepted
  - lastTransitionTime: "2026-12-26T08:53:17Z"
    message: ""
    observedGeneration: 1
    reason: Completed
    status: "True"
    type: Finished
  observedGeneration: 1
  phase: Succeeded
  progress: 12/12
  trials:
    active: 0
    disturbed: 0
    expected: 12
    failed: 0
    succeeded: 12
---
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata:
  creationTimestamp: "2026-12-26T08:52:58Z"
  generation: 1
  name: tuning
  namespace: default
  uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
spec:
  customMetrics:
  - name: rate
    regex: rate (\d+)
    unit: 1/s
  tuning:
    params:
    - default: "1"
      name: threads
      values:
      - "1"
      - "2"
    searchSpace: swap
    trials: 18
  workload:
    template: 'template: {spec: {containers: [{name: main, image: app, args: [''{{
      mul .threads 1000 }}'']}]}}'
status:
  conditions:
  - lastTransitionTime: "2026-12-26T08:52:58Z"
    message: ""
    observedGeneration: 1
    reason: Valid
    status: "True"
    type: Accepted
  - lastTransitionTime: "2026-12-26T08:53:33Z"
    message: ""
    observedGeneration: 1
    reason: Completed
    status: "True"
    type: Finished
  observedGeneration: 1
  phase: Succeeded
  progress: 18/18
  trials:
    active: 0
    disturbed: 0
    expected: 18
    failed: 0
    succeeded: 18
  tuning:
  - best:
      threads: "2"
    improved: true
    matter:
    - threads
    message: 'the candidate is better: +98.7% (+96.6% to +100.7%) in 5 pairs of fresh
      runs'
---
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata:
  creationTimestamp: "2026-12-26T08:52:58Z"
  generation: 2
  name: unfinished
  namespace: default
  uid: df99b35c-6722-46d7-b8e8-4176917db816
spec:
  customMetrics:
  - name: rate
    regex: rate (\d+)
    unit: 1/s
  parallelism: 1
  profiles:
  - default
  - low-swap
  repetitions: 4
  timeout: 99999h99999h99999h
  workload:
    kind: plain-job
    template: 'template: {spec: {containers: [{name: main, image: app, args: [''1000'']}]}}'
status:
  conditions:
  - lastTransitionTime: "2026-12-26T08:52:58Z"
    message: ""
    observedGeneration: 2
    reason: Valid
    status: "True"
    type: Accepted
  - lastTransitionTime: "2026-12-26T08:52:58Z"
    message: ""
    observedGeneration: 2
    reason: Running
    status: "False"
    type: Finished
  observedGeneration: 2
  phase: Running
  progress: 6/8
  trials:
    active: 1
    disturbed: 0
    expected: 8
    failed: 0
    succeeded: 6
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:16Z"
  generation: 1
  labels:
    param.quietbench.dev/size: "1200"
    quietbench.dev/benchmark: comparison
    quietbench.dev/profile: default
  name: comparison-23k77t2ngm37w
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: comparison
    uid: 94831693-b70b-4f37-b1c9-f6a2880361bb
  uid: 40c8a991-e5e8-4a38-9e96-6831466e7636
spec:
  attempt: 0
  baseline: size=1000
  benchmark: comparison
  benchmarkUID: 94831693-b70b-4f37-b1c9-f6a2880361bb
  block: 5
  criteria: uci3cxcj7gsga
  edition: w225hpqgxwb3w
  group: comparison-oz2ef5quxgcrw
  index: 1
  params:
    size: 1200
  profile: default
  purpose: Measure
  revision: bchw6wpza2z6y
  sequence: 1
  variant: size=1200
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: comparison-23k77t2ngm37w-km9kk
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:17.358243Z"
  hold:
    expires: "2126-12-02T08:53:15Z"
    id: q4tcb6qmqzgt4
  log: file:///archive/v1/default/comparison/comparison-23k77t2ngm37w.40c8a991-e5e8-4a38-9e96-6831466e7636.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1203
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:16.387597Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 9d112166-d391-4eb5-8037-d482ae95df6c
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:10Z"
  generation: 1
  labels:
    param.quietbench.dev/size: "1000"
    quietbench.dev/benchmark: comparison
    quietbench.dev/profile: default
  name: comparison-2xfksbdbmzvp4
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: comparison
    uid: 94831693-b70b-4f37-b1c9-f6a2880361bb
  uid: 37c23918-9b87-4d2a-af42-507f9666824c
spec:
  attempt: 0
  baseline: size=1000
  benchmark: comparison
  benchmarkUID: 94831693-b70b-4f37-b1c9-f6a2880361bb
  block: 3
  criteria: uci3cxcj7gsga
  edition: w225hpqgxwb3w
  group: comparison-3w4pg6qi77kzw
  index: 0
  params:
    size: 1000
  profile: default
  purpose: Measure
  revision: jxwtgyqyncojb
  sequence: 1
  variant: size=1000
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: comparison-2xfksbdbmzvp4-psqz9
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:11.551880Z"
  hold:
    expires: "2126-12-02T08:53:09Z"
    id: f8csbk4t298tk
  log: file:///archive/v1/default/comparison/comparison-2xfksbdbmzvp4.37c23918-9b87-4d2a-af42-507f9666824c.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1016
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:10.593617Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 40672917-89f3-43b5-b14f-7f60ff43504c
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:06Z"
  generation: 1
  labels:
    param.quietbench.dev/size: "1200"
    quietbench.dev/benchmark: comparison
    quietbench.dev/profile: default
  name: comparison-3w4pg6qi77kzw
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: comparison
    uid: 94831693-b70b-4f37-b1c9-f6a2880361bb
  uid: 0a0e052f-7659-4618-a424-0d9b7314b2be
spec:
  attempt: 0
  baseline: size=1000
  benchmark: comparison
  benchmarkUID: 94831693-b70b-4f37-b1c9-f6a2880361bb
  block: 3
  criteria: uci3cxcj7gsga
  edition: w225hpqgxwb3w
  group: comparison-3w4pg6qi77kzw
  index: 1
  params:
    size: 1200
  profile: default
  purpose: Measure
  revision: bchw6wpza2z6y
  sequence: 0
  variant: size=1200
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: comparison-3w4pg6qi77kzw-tc8wd
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:10.461554Z"
  hold:
    expires: "2126-12-02T08:53:09Z"
    id: f8csbk4t298tk
  log: file:///archive/v1/default/comparison/comparison-3w4pg6qi77kzw.0a0e052f-7659-4618-a424-0d9b7314b2be.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1226
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:09.500646Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 2eb042be-8efb-4bcc-ab88-4f5bc4d9b586
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:03Z"
  generation: 1
  labels:
    param.quietbench.dev/size: "1000"
    quietbench.dev/benchmark: comparison
    quietbench.dev/profile: default
  name: comparison-3zge4vovi3vox
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: comparison
    uid: 94831693-b70b-4f37-b1c9-f6a2880361bb
  uid: 7f449d47-7dc2-4433-8dc8-376f358d73b3
spec:
  attempt: 0
  baseline: size=1000
  benchmark: comparison
  benchmarkUID: 94831693-b70b-4f37-b1c9-f6a2880361bb
  block: 2
  criteria: uci3cxcj7gsga
  edition: w225hpqgxwb3w
  group: comparison-3zge4vovi3vox
  index: 0
  params:
    size: 1000
  profile: default
  purpose: Measure
  revision: jxwtgyqyncojb
  sequence: 0
  variant: size=1000
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: comparison-3zge4vovi3vox-hn747
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:07.016175Z"
  hold:
    expires: "2126-12-02T08:53:05Z"
    id: 66dp92x94w8v7
  log: file:///archive/v1/default/comparison/comparison-3zge4vovi3vox.7f449d47-7dc2-4433-8dc8-376f358d73b3.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1008
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:06.030637Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 51b130c6-17d3-479b-8642-e28a37881666
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:12Z"
  generation: 1
  labels:
    param.quietbench.dev/size: "1200"
    quietbench.dev/benchmark: comparison
    quietbench.dev/profile: default
  name: comparison-edb6uiwwycdow
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: comparison
    uid: 94831693-b70b-4f37-b1c9-f6a2880361bb
  uid: 1af6f3c3-654d-4766-acc8-037d3672c845
spec:
  attempt: 0
  baseline: size=1000
  benchmark: comparison
  benchmarkUID: 94831693-b70b-4f37-b1c9-f6a2880361bb
  block: 4
  criteria: uci3cxcj7gsga
  edition: w225hpqgxwb3w
  group: comparison-wbynu4c2tlx22
  index: 1
  params:
    size: 1200
  profile: default
  purpose: Measure
  revision: bchw6wpza2z6y
  sequence: 1
  variant: size=1200
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: comparison-edb6uiwwycdow-496nj
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:13.814249Z"
  hold:
    expires: "2126-12-02T08:53:11Z"
    id: jmsmw4ws98pfl
  log: file:///archive/v1/default/comparison/comparison-edb6uiwwycdow.1af6f3c3-654d-4766-acc8-037d3672c845.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1219
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:12.855857Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: cd90279b-8adf-440b-a9fc-993069806e59
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:04Z"
  generation: 1
  labels:
    param.quietbench.dev/size: "1200"
    quietbench.dev/benchmark: comparison
    quietbench.dev/profile: default
  name: comparison-eyv5yypiglnl4
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: comparison
    uid: 94831693-b70b-4f37-b1c9-f6a2880361bb
  uid: b489d176-1167-45c6-a5e3-707b891e0801
spec:
  attempt: 0
  baseline: size=1000
  benchmark: comparison
  benchmarkUID: 94831693-b70b-4f37-b1c9-f6a2880361bb
  block: 1
  criteria: uci3cxcj7gsga
  edition: w225hpqgxwb3w
  group: comparison-lbeaf7zy3ilcz
  index: 1
  params:
    size: 1200
  profile: default
  purpose: Measure
  revision: bchw6wpza2z6y
  sequence: 1
  variant: size=1200
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: comparison-eyv5yypiglnl4-xft57
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:05.767870Z"
  hold:
    expires: "2126-12-02T08:53:03Z"
    id: ghz8tdh5kgqh6
  log: file:///archive/v1/default/comparison/comparison-eyv5yypiglnl4.b489d176-1167-45c6-a5e3-707b891e0801.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1211
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:04.815459Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: eb3cd3ea-b58a-40e9-8101-15c866d7198e
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:52:58Z"
  generation: 1
  labels:
    param.quietbench.dev/size: "1200"
    quietbench.dev/benchmark: comparison
    quietbench.dev/profile: default
  name: comparison-ijdyxutob77nn
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: comparison
    uid: 94831693-b70b-4f37-b1c9-f6a2880361bb
  uid: 22417c15-26cd-4b3f-a456-a9d5ccb7e6ba
spec:
  attempt: 0
  baseline: size=1000
  benchmark: comparison
  benchmarkUID: 94831693-b70b-4f37-b1c9-f6a2880361bb
  block: 0
  criteria: uci3cxcj7gsga
  edition: w225hpqgxwb3w
  group: comparison-ijdyxutob77nn
  index: 1
  params:
    size: 1200
  profile: default
  purpose: Measure
  revision: bchw6wpza2z6y
  sequence: 0
  variant: size=1200
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: comparison-ijdyxutob77nn-95s66
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:01.093347Z"
  hold:
    expires: "2126-12-02T08:53:00Z"
    id: jrtr54p4bnn6q
  log: file:///archive/v1/default/comparison/comparison-ijdyxutob77nn.22417c15-26cd-4b3f-a456-a9d5ccb7e6ba.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1222
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:00.060583Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: fd602788-2468-4df1-b97d-f816e03df310
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:00Z"
  generation: 1
  labels:
    param.quietbench.dev/size: "1000"
    quietbench.dev/benchmark: comparison
    quietbench.dev/profile: default
  name: comparison-lbeaf7zy3ilcz
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: comparison
    uid: 94831693-b70b-4f37-b1c9-f6a2880361bb
  uid: a1ca6acd-30cf-4b3b-b409-f4334cff2320
spec:
  attempt: 0
  baseline: size=1000
  benchmark: comparison
  benchmarkUID: 94831693-b70b-4f37-b1c9-f6a2880361bb
  block: 1
  criteria: uci3cxcj7gsga
  edition: w225hpqgxwb3w
  group: comparison-lbeaf7zy3ilcz
  index: 0
  params:
    size: 1000
  profile: default
  purpose: Measure
  revision: jxwtgyqyncojb
  sequence: 0
  variant: size=1000
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: comparison-lbeaf7zy3ilcz-brhch
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:04.675820Z"
  hold:
    expires: "2126-12-02T08:53:03Z"
    id: ghz8tdh5kgqh6
  log: file:///archive/v1/default/comparison/comparison-lbeaf7zy3ilcz.a1ca6acd-30cf-4b3b-b409-f4334cff2320.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1015
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:03.707320Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 836f665e-3b9a-4171-97d2-8470c0dc5de8
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:11Z"
  generation: 1
  labels:
    param.quietbench.dev/size: "1000"
    quietbench.dev/benchmark: comparison
    quietbench.dev/profile: default
  name: comparison-oz2ef5quxgcrw
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: comparison
    uid: 94831693-b70b-4f37-b1c9-f6a2880361bb
  uid: c1db3cd8-a2e7-4511-9264-4cc5bb970fe7
spec:
  attempt: 0
  baseline: size=1000
  benchmark: comparison
  benchmarkUID: 94831693-b70b-4f37-b1c9-f6a2880361bb
  block: 5
  criteria: uci3cxcj7gsga
  edition: w225hpqgxwb3w
  group: comparison-oz2ef5quxgcrw
  index: 0
  params:
    size: 1000
  profile: default
  purpose: Measure
  revision: jxwtgyqyncojb
  sequence: 0
  variant: size=1000
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: comparison-oz2ef5quxgcrw-qcpng
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:16.249551Z"
  hold:
    expires: "2126-12-02T08:53:15Z"
    id: q4tcb6qmqzgt4
  log: file:///archive/v1/default/comparison/comparison-oz2ef5quxgcrw.c1db3cd8-a2e7-4511-9264-4cc5bb970fe7.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1018
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:15.285224Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 5d1b9022-0985-4cac-b1dc-1bdccfa5364d
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:01Z"
  generation: 1
  labels:
    param.quietbench.dev/size: "1000"
    quietbench.dev/benchmark: comparison
    quietbench.dev/profile: default
  name: comparison-pt64or26tfon3
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: comparison
    uid: 94831693-b70b-4f37-b1c9-f6a2880361bb
  uid: afe65a9c-b4a6-49ae-b711-ab77f79656e8
spec:
  attempt: 0
  baseline: size=1000
  benchmark: comparison
  benchmarkUID: 94831693-b70b-4f37-b1c9-f6a2880361bb
  block: 0
  criteria: uci3cxcj7gsga
  edition: w225hpqgxwb3w
  group: comparison-ijdyxutob77nn
  index: 0
  params:
    size: 1000
  profile: default
  purpose: Measure
  revision: jxwtgyqyncojb
  sequence: 1
  variant: size=1000
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: comparison-pt64or26tfon3-hdm45
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:02.218833Z"
  hold:
    expires: "2126-12-02T08:53:00Z"
    id: jrtr54p4bnn6q
  log: file:///archive/v1/default/comparison/comparison-pt64or26tfon3.afe65a9c-b4a6-49ae-b711-ab77f79656e8.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1008
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:01.250756Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 12f7789a-8b9a-42eb-9608-4edc21a1a364
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:07Z"
  generation: 1
  labels:
    param.quietbench.dev/size: "1200"
    quietbench.dev/benchmark: comparison
    quietbench.dev/profile: default
  name: comparison-vpmatqq5abusy
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: comparison
    uid: 94831693-b70b-4f37-b1c9-f6a2880361bb
  uid: 638fb357-e027-4fd1-8249-bf0b48175aff
spec:
  attempt: 0
  baseline: size=1000
  benchmark: comparison
  benchmarkUID: 94831693-b70b-4f37-b1c9-f6a2880361bb
  block: 2
  criteria: uci3cxcj7gsga
  edition: w225hpqgxwb3w
  group: comparison-3zge4vovi3vox
  index: 1
  params:
    size: 1200
  profile: default
  purpose: Measure
  revision: bchw6wpza2z6y
  sequence: 1
  variant: size=1200
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: comparison-vpmatqq5abusy-kfcpz
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:08.125120Z"
  hold:
    expires: "2126-12-02T08:53:05Z"
    id: 66dp92x94w8v7
  log: file:///archive/v1/default/comparison/comparison-vpmatqq5abusy.638fb357-e027-4fd1-8249-bf0b48175aff.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1211
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:07.158319Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 94cfe972-8d9d-4ace-879b-ff561b46f6e5
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:09Z"
  generation: 1
  labels:
    param.quietbench.dev/size: "1000"
    quietbench.dev/benchmark: comparison
    quietbench.dev/profile: default
  name: comparison-wbynu4c2tlx22
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: comparison
    uid: 94831693-b70b-4f37-b1c9-f6a2880361bb
  uid: c3c0c7ca-bb3e-4a0d-9468-8edaaed6b8af
spec:
  attempt: 0
  baseline: size=1000
  benchmark: comparison
  benchmarkUID: 94831693-b70b-4f37-b1c9-f6a2880361bb
  block: 4
  criteria: uci3cxcj7gsga
  edition: w225hpqgxwb3w
  group: comparison-wbynu4c2tlx22
  index: 0
  params:
    size: 1000
  profile: default
  purpose: Measure
  revision: jxwtgyqyncojb
  sequence: 0
  variant: size=1000
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: comparison-wbynu4c2tlx22-tcqc8
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:12.713407Z"
  hold:
    expires: "2126-12-02T08:53:11Z"
    id: jmsmw4ws98pfl
  log: file:///archive/v1/default/comparison/comparison-wbynu4c2tlx22.c3c0c7ca-bb3e-4a0d-9468-8edaaed6b8af.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1016
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:11.736330Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 64a0872c-356a-4aae-af5a-7b52c697ff1d
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:20Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: auto-tuned
  name: tuning-4pwbmaqfstnim
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: b4b5842a-b811-4a5f-b316-ab0d5e3abfe9
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 7
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-4pwbmaqfstnim
  index: 1
  knobs:
    threads: "2"
  profile: auto-tuned
  purpose: Search
  revision: wsicqmknfqfk6-search
  sequence: 0
  variant: profile=auto-tuned
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-4pwbmaqfstnim-kdwkg
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:21.950473Z"
  hold:
    expires: "2126-12-02T08:53:21Z"
    id: rvsqfv69dw4hw
  log: file:///archive/v1/default/tuning/tuning-4pwbmaqfstnim.b4b5842a-b811-4a5f-b316-ab0d5e3abfe9.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 2028
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:21.081136Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: c72d03ad-b0c2-4484-9d49-ab5c81485346
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:52:58Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: auto-tuned
  name: tuning-5odujiw7mif3i
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: 90bdc7cf-8a34-4afd-a74c-1eadb7205fb2
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 0
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-5odujiw7mif3i
  index: 1
  profile: auto-tuned
  purpose: Search
  revision: wsicqmknfqfk6-search
  sequence: 0
  variant: profile=auto-tuned
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-5odujiw7mif3i-78mbj
    qosClass: BestEffort
  endTime: "2026-12-26T08:52:59.749446Z"
  hold:
    expires: "2126-12-02T08:52:58Z"
    id: h55pjm4n2xd2w
  log: file:///archive/v1/default/tuning/tuning-5odujiw7mif3i.90bdc7cf-8a34-4afd-a74c-1eadb7205fb2.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1018
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:52:58.829734Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 24063d38-1c9e-421c-ae6e-7fbb874cb27d
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:25Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: auto-tuned
  name: tuning-5outeh2u4b6gm
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: 77567efd-bde0-4637-85be-0f135fd26d67
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 1
  candidate:
    matter:
    - threads
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-xzoah2wdch4t3
  index: 1
  knobs:
    threads: "2"
  profile: auto-tuned
  purpose: Confirm
  revision: wsicqmknfqfk6-ob5zwhlbs7uv4
  sequence: 1
  variant: profile=auto-tuned
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-5outeh2u4b6gm-n7pbf
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:26.534271Z"
  hold:
    expires: "2126-12-02T08:53:24Z"
    id: m9vrx8hn5rr4h
  log: file:///archive/v1/default/tuning/tuning-5outeh2u4b6gm.77567efd-bde0-4637-85be-0f135fd26d67.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 2010
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:25.597609Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 3e96e2a1-58f9-4be5-b0a2-d785adf5a9dd
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:30Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: default
  name: tuning-63d5p3qmi3xlt
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: df6b75ce-0311-4bee-8db9-76abe7c15741
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 3
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-eyts7pokwfdis
  index: 0
  profile: default
  purpose: Measure
  revision: lxfabe3ugfwwd
  sequence: 1
  variant: profile=default
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-63d5p3qmi3xlt-dbp4h
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:31.190232Z"
  hold:
    expires: "2126-12-02T08:53:29Z"
    id: lc86hrpxf9m95
  log: file:///archive/v1/default/tuning/tuning-63d5p3qmi3xlt.df6b75ce-0311-4bee-8db9-76abe7c15741.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1010
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:30.238804Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: f85c5003-6282-4a1d-8155-892db16d9345
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:24Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: default
  name: tuning-7e3awzanjp2hy
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: 023d0a59-e6db-48b6-93b5-bf81818ec0c8
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 2
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-7e3awzanjp2hy
  index: 0
  profile: default
  purpose: Measure
  revision: lxfabe3ugfwwd
  sequence: 0
  variant: profile=default
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-7e3awzanjp2hy-fx2cz
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:27.712280Z"
  hold:
    expires: "2126-12-02T08:53:26Z"
    id: 5grlnjpnw5m7d
  log: file:///archive/v1/default/tuning/tuning-7e3awzanjp2hy.023d0a59-e6db-48b6-93b5-bf81818ec0c8.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1012
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:26.758345Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: b9e5decb-3eee-483e-85a9-410b776d098e
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:32Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: auto-tuned
  name: tuning-7nsavp3b525f4
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: 0c95a3b6-dc66-4756-b80c-136b4eda1163
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 4
  candidate:
    matter:
    - threads
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-eb2vsvencrwrb
  index: 1
  knobs:
    threads: "2"
  profile: auto-tuned
  purpose: Confirm
  revision: wsicqmknfqfk6-ob5zwhlbs7uv4
  sequence: 1
  variant: profile=auto-tuned
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-7nsavp3b525f4-tp95w
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:33.574661Z"
  hold:
    expires: "2126-12-02T08:53:31Z"
    id: dhcqh6pghht8x
  log: file:///archive/v1/default/tuning/tuning-7nsavp3b525f4.0c95a3b6-dc66-4756-b80c-136b4eda1163.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 2022
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:32.643336Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: e8853344-12ba-44b7-9624-7b5872a495f7
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:21Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: auto-tuned
  name: tuning-arx6awg7boklf
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: 4b8d658d-7163-43c5-86eb-c03f8956dfea
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 0
  candidate:
    matter:
    - threads
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-arx6awg7boklf
  index: 1
  knobs:
    threads: "2"
  profile: auto-tuned
  purpose: Confirm
  revision: wsicqmknfqfk6-ob5zwhlbs7uv4
  sequence: 0
  variant: profile=auto-tuned
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-arx6awg7boklf-5dxhj
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:23.066604Z"
  hold:
    expires: "2126-12-02T08:53:22Z"
    id: d8bs6vgnd4czb
  log: file:///archive/v1/default/tuning/tuning-arx6awg7boklf.4b8d658d-7163-43c5-86eb-c03f8956dfea.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 2025
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:22.241504Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 3686f4c2-9853-4d46-8270-e335ba8dff96
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:18Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: auto-tuned
  name: tuning-e7yejttrz62ie
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: 10cbb4e3-d37c-4255-aea4-a0ce5d044b26
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 5
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-e7yejttrz62ie
  index: 1
  knobs:
    sysctl.vm.swappiness: "100"
    threads: "2"
  profile: auto-tuned
  purpose: Search
  revision: wsicqmknfqfk6-search
  sequence: 0
  settings:
    sysctl.vm.swappiness: "100"
  variant: profile=auto-tuned
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-e7yejttrz62ie-mh8sq
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:19.704714Z"
  hold:
    expires: "2126-12-02T08:53:18Z"
    id: ngpdxs4wdvklg
  log: file:///archive/v1/default/tuning/tuning-e7yejttrz62ie.10cbb4e3-d37c-4255-aea4-a0ce5d044b26.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 2002
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
    settings:
      sysctl.vm.swappiness: "100"
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:18.795949Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 4dcdbb33-81fa-4258-ab7b-0e96837fba9a
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:29Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: default
  name: tuning-eb2vsvencrwrb
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: 930ab923-b405-491b-a0c9-746223c02baf
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 4
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-eb2vsvencrwrb
  index: 0
  profile: default
  purpose: Measure
  revision: lxfabe3ugfwwd
  sequence: 0
  variant: profile=default
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-eb2vsvencrwrb-lx2nx
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:32.430217Z"
  hold:
    expires: "2126-12-02T08:53:31Z"
    id: dhcqh6pghht8x
  log: file:///archive/v1/default/tuning/tuning-eb2vsvencrwrb.930ab923-b405-491b-a0c9-746223c02baf.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1016
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:31.472265Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 6fea1cf4-93b6-4590-bebc-3e53786048be
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:26Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: auto-tuned
  name: tuning-eyts7pokwfdis
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: 7ba01fdd-e514-4a66-b2c0-65f983142dc5
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 3
  candidate:
    matter:
    - threads
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-eyts7pokwfdis
  index: 1
  knobs:
    threads: "2"
  profile: auto-tuned
  purpose: Confirm
  revision: wsicqmknfqfk6-ob5zwhlbs7uv4
  sequence: 0
  variant: profile=auto-tuned
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-eyts7pokwfdis-k4x27
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:30.073945Z"
  hold:
    expires: "2126-12-02T08:53:29Z"
    id: lc86hrpxf9m95
  log: file:///archive/v1/default/tuning/tuning-eyts7pokwfdis.7ba01fdd-e514-4a66-b2c0-65f983142dc5.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 2004
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:29.107484Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 7e70f8a8-f092-4c8e-9a10-d58ae6b09571
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:09Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: auto-tuned
  name: tuning-ht4hl3vfl7ims
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: d392f617-2d19-43ae-a6a0-5435decc4036
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 3
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-ht4hl3vfl7ims
  index: 1
  knobs:
    sysctl.vm.swappiness: "0"
    threads: "2"
  profile: auto-tuned
  purpose: Search
  revision: wsicqmknfqfk6-search
  sequence: 0
  settings:
    sysctl.vm.swappiness: "0"
  variant: profile=auto-tuned
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-ht4hl3vfl7ims-bh9jl
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:15.048117Z"
  hold:
    expires: "2126-12-02T08:53:14Z"
    id: dhvkb8s4vwfxp
  log: file:///archive/v1/default/tuning/tuning-ht4hl3vfl7ims.d392f617-2d19-43ae-a6a0-5435decc4036.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 2017
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
    settings:
      sysctl.vm.swappiness: "0"
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:14.087623Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 17c2d038-9396-4149-afdb-1b416a770d0f
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:27Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: auto-tuned
  name: tuning-mi6hiur4rloog
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: 73d04699-9a99-4ade-9d8e-395b48111cf2
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 2
  candidate:
    matter:
    - threads
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-7e3awzanjp2hy
  index: 1
  knobs:
    threads: "2"
  profile: auto-tuned
  purpose: Confirm
  revision: wsicqmknfqfk6-ob5zwhlbs7uv4
  sequence: 1
  variant: profile=auto-tuned
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-mi6hiur4rloog-9z4mg
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:28.809335Z"
  hold:
    expires: "2126-12-02T08:53:26Z"
    id: 5grlnjpnw5m7d
  log: file:///archive/v1/default/tuning/tuning-mi6hiur4rloog.73d04699-9a99-4ade-9d8e-395b48111cf2.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 2008
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:27.852664Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: fbe3d3dd-5950-4163-9c89-ba852a188789
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:23Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: default
  name: tuning-p4p55s7bat66e
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: e4a01389-6e5e-4574-8656-3f34cc06878c
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 0
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-arx6awg7boklf
  index: 0
  profile: default
  purpose: Measure
  revision: lxfabe3ugfwwd
  sequence: 1
  variant: profile=default
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-p4p55s7bat66e-mpjhg
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:24.179733Z"
  hold:
    expires: "2126-12-02T08:53:22Z"
    id: d8bs6vgnd4czb
  log: file:///archive/v1/default/tuning/tuning-p4p55s7bat66e.e4a01389-6e5e-4574-8656-3f34cc06878c.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1020
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:23.212378Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 81ab0e88-ac2b-4c8f-b13d-f367bd8c3ea5
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:03Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: auto-tuned
  name: tuning-v4xt3irdlcsqf
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: 74bfdbde-86f3-4fd4-99da-a8e9d39ae456
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 2
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-v4xt3irdlcsqf
  index: 1
  knobs:
    sysctl.vm.swappiness: "0"
  profile: auto-tuned
  purpose: Search
  revision: wsicqmknfqfk6-search
  sequence: 0
  settings:
    sysctl.vm.swappiness: "0"
  variant: profile=auto-tuned
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-v4xt3irdlcsqf-7rhch
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:09.287256Z"
  hold:
    expires: "2126-12-02T08:53:08Z"
    id: 6vjl5zjkzdkqc
  log: file:///archive/v1/default/tuning/tuning-v4xt3irdlcsqf.74bfdbde-86f3-4fd4-99da-a8e9d39ae456.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1005
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
    settings:
      sysctl.vm.swappiness: "0"
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:08.340689Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: f4f57ba1-4409-4ede-afa7-0f548b921619
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:52:59Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: auto-tuned
  name: tuning-vjzxbkur7dgse
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: e6febc26-ecab-44e0-a257-b17c0bc728af
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 1
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-vjzxbkur7dgse
  index: 1
  knobs:
    sysctl.vm.swappiness: "100"
  profile: auto-tuned
  purpose: Search
  revision: wsicqmknfqfk6-search
  sequence: 0
  settings:
    sysctl.vm.swappiness: "100"
  variant: profile=auto-tuned
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-vjzxbkur7dgse-lgxqf
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:03.459848Z"
  hold:
    expires: "2126-12-02T08:53:02Z"
    id: ql84vc6pvmxz8
  log: file:///archive/v1/default/tuning/tuning-vjzxbkur7dgse.e6febc26-ecab-44e0-a257-b17c0bc728af.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1027
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
    settings:
      sysctl.vm.swappiness: "100"
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:02.478996Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: d7049d13-54df-481b-ba59-2c524b183f88
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:15Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: auto-tuned
  name: tuning-w4i3ydnoljrdy
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: 6fb1542d-fbfd-4a51-a5c5-f9ea89beed11
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 4
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-w4i3ydnoljrdy
  index: 1
  knobs:
    sysctl.vm.swappiness: "50"
  profile: auto-tuned
  purpose: Search
  revision: wsicqmknfqfk6-search
  sequence: 0
  settings:
    sysctl.vm.swappiness: "50"
  variant: profile=auto-tuned
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-w4i3ydnoljrdy-hbk25
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:18.564420Z"
  hold:
    expires: "2126-12-02T08:53:17Z"
    id: vh42nrmp6krzr
  log: file:///archive/v1/default/tuning/tuning-w4i3ydnoljrdy.6fb1542d-fbfd-4a51-a5c5-f9ea89beed11.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1006
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
    settings:
      sysctl.vm.swappiness: "50"
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:17.599143Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 65ed9715-0f15-4abf-8e25-45bc5379228a
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:19Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: auto-tuned
  name: tuning-wypmuejomweej
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: b980e0c7-702d-4f33-9581-63a600f21562
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 6
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-wypmuejomweej
  index: 1
  knobs:
    sysctl.vm.swappiness: "50"
    threads: "2"
  profile: auto-tuned
  purpose: Search
  revision: wsicqmknfqfk6-search
  sequence: 0
  settings:
    sysctl.vm.swappiness: "50"
  variant: profile=auto-tuned
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-wypmuejomweej-snnbq
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:20.865894Z"
  hold:
    expires: "2126-12-02T08:53:19Z"
    id: 9xgh7mjfv6cqm
  log: file:///archive/v1/default/tuning/tuning-wypmuejomweej.b980e0c7-702d-4f33-9581-63a600f21562.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 2000
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
    settings:
      sysctl.vm.swappiness: "50"
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:19.984593Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 3fad827b-84b3-4f50-b56a-1c29a061057a
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:22Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: tuning
    quietbench.dev/profile: default
  name: tuning-xzoah2wdch4t3
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: tuning
    uid: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  uid: 8de952ea-c8da-43a3-8164-e9cc4180aed6
spec:
  attempt: 0
  baseline: profile=default
  benchmark: tuning
  benchmarkUID: 1c4569b7-0d39-413e-ad0e-e5369ae51250
  block: 1
  criteria: uci3cxcj7gsga
  edition: nv4fzsvb6ualn
  group: tuning-xzoah2wdch4t3
  index: 0
  profile: default
  purpose: Measure
  revision: lxfabe3ugfwwd
  sequence: 0
  variant: profile=default
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: tuning-xzoah2wdch4t3-2tptd
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:25.383820Z"
  hold:
    expires: "2126-12-02T08:53:24Z"
    id: m9vrx8hn5rr4h
  log: file:///archive/v1/default/tuning/tuning-xzoah2wdch4t3.8de952ea-c8da-43a3-8164-e9cc4180aed6.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1005
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:24.400966Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: ebf16297-f591-4681-97f2-a9a8eacad188
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:35Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: unfinished
    quietbench.dev/profile: default
  name: unfinished-3b7ezr7ipejcy
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: unfinished
    uid: df99b35c-6722-46d7-b8e8-4176917db816
  uid: 47fbe2da-0240-4378-947e-3d12aa5ce8e9
spec:
  attempt: 0
  baseline: profile=default
  benchmark: unfinished
  benchmarkUID: df99b35c-6722-46d7-b8e8-4176917db816
  block: 1
  criteria: mykmudzlcptbp
  edition: 4n5vs7roq5bx7
  group: unfinished-3b7ezr7ipejcy
  index: 0
  profile: default
  purpose: Measure
  revision: p7lcghkthlvf2
  sequence: 0
  variant: profile=default
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: unfinished-3b7ezr7ipejcy-hrcth
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:37.010859Z"
  hold:
    expires: "2126-12-02T08:53:36Z"
    id: pflxgtghqmftc
  log: file:///archive/v1/default/unfinished/unfinished-3b7ezr7ipejcy.47fbe2da-0240-4378-947e-3d12aa5ce8e9.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1024
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:36.156390Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: b505c82b-bdb8-471e-b3ea-de73218ed6ad
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:34Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: unfinished
    quietbench.dev/profile: default
  name: unfinished-cq4udq6r453k7
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: unfinished
    uid: df99b35c-6722-46d7-b8e8-4176917db816
  uid: 05fc65f2-6d74-43e7-a2ed-6bb649508bab
spec:
  attempt: 0
  baseline: profile=default
  benchmark: unfinished
  benchmarkUID: df99b35c-6722-46d7-b8e8-4176917db816
  block: 0
  criteria: mykmudzlcptbp
  edition: 4n5vs7roq5bx7
  group: unfinished-jcasz2abpfrri
  index: 0
  profile: default
  purpose: Measure
  revision: p7lcghkthlvf2
  sequence: 1
  variant: profile=default
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: unfinished-cq4udq6r453k7-pzsbz
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:35.900228Z"
  hold:
    expires: "2126-12-02T08:53:33Z"
    id: p9d9cd9rv2t42
  log: file:///archive/v1/default/unfinished/unfinished-cq4udq6r453k7.05fc65f2-6d74-43e7-a2ed-6bb649508bab.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1008
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:34.951276Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 7125f878-49eb-4058-9b47-4c55118c6d0c
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:40Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: unfinished
    quietbench.dev/holding: unfinished-frab3do7ot53v
    quietbench.dev/profile: low-swap
  name: unfinished-frab3do7ot53v
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: unfinished
    uid: df99b35c-6722-46d7-b8e8-4176917db816
  uid: 6e54525c-3967-4dd2-8dc6-5c0830122493
spec:
  attempt: 0
  baseline: profile=default
  benchmark: unfinished
  benchmarkUID: df99b35c-6722-46d7-b8e8-4176917db816
  block: 3
  criteria: mykmudzlcptbp
  edition: 4n5vs7roq5bx7
  group: unfinished-frab3do7ot53v
  index: 1
  profile: low-swap
  purpose: Measure
  revision: n2h3zotwrjosh
  sequence: 0
  settings:
    sysctl.vm.swappiness: "1"
    vm.transparent_hugepages: never
  variant: profile=low-swap
status:
  hold:
    expires: "2126-12-02T08:53:40Z"
    id: 6bs2wjchhn4gd
  nodes:
  - kernel: 6.12.0
    name: node-0
  phase: Running
  startTime: "2026-12-26T08:53:40.618719Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: da7b9d7c-3cbe-4976-81c2-246afc477a19
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:38Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: unfinished
    quietbench.dev/profile: default
  name: unfinished-g7czcft6nrmar
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: unfinished
    uid: df99b35c-6722-46d7-b8e8-4176917db816
  uid: 256f37af-475b-4c2e-9000-608ff7b049e4
spec:
  attempt: 0
  baseline: profile=default
  benchmark: unfinished
  benchmarkUID: df99b35c-6722-46d7-b8e8-4176917db816
  block: 2
  criteria: mykmudzlcptbp
  edition: 4n5vs7roq5bx7
  group: unfinished-g7czcft6nrmar
  index: 0
  profile: default
  purpose: Measure
  revision: p7lcghkthlvf2
  sequence: 0
  variant: profile=default
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: unfinished-g7czcft6nrmar-5zkrn
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:39.215949Z"
  hold:
    expires: "2126-12-02T08:53:38Z"
    id: 9l7sjclqf5jzj
  log: file:///archive/v1/default/unfinished/unfinished-g7czcft6nrmar.256f37af-475b-4c2e-9000-608ff7b049e4.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1026
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:38.340351Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 3383d74a-20fa-44a1-b2e4-6db84fea0cc4
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:33Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: unfinished
    quietbench.dev/profile: low-swap
  name: unfinished-jcasz2abpfrri
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: unfinished
    uid: df99b35c-6722-46d7-b8e8-4176917db816
  uid: d4fe51d5-315e-4ceb-b59b-3ed959eb8b29
spec:
  attempt: 0
  baseline: profile=default
  benchmark: unfinished
  benchmarkUID: df99b35c-6722-46d7-b8e8-4176917db816
  block: 0
  criteria: mykmudzlcptbp
  edition: 4n5vs7roq5bx7
  group: unfinished-jcasz2abpfrri
  index: 1
  profile: low-swap
  purpose: Measure
  revision: n2h3zotwrjosh
  sequence: 0
  settings:
    sysctl.vm.swappiness: "1"
    vm.transparent_hugepages: never
  variant: profile=low-swap
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: unfinished-jcasz2abpfrri-5v72h
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:34.788329Z"
  hold:
    expires: "2126-12-02T08:53:33Z"
    id: p9d9cd9rv2t42
  log: file:///archive/v1/default/unfinished/unfinished-jcasz2abpfrri.d4fe51d5-315e-4ceb-b59b-3ed959eb8b29.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1001
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
    settings:
      sysctl.vm.swappiness: "1"
      vm.transparent_hugepages: never
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:33.815434Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 1da51c58-b9ba-40f3-a8bd-14ead48a3583
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:39Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: unfinished
    quietbench.dev/profile: low-swap
  name: unfinished-mxkyzksrsre7k
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: unfinished
    uid: df99b35c-6722-46d7-b8e8-4176917db816
  uid: 9135231b-ec7b-47c0-b442-3e753bb6ea53
spec:
  attempt: 0
  baseline: profile=default
  benchmark: unfinished
  benchmarkUID: df99b35c-6722-46d7-b8e8-4176917db816
  block: 2
  criteria: mykmudzlcptbp
  edition: 4n5vs7roq5bx7
  group: unfinished-g7czcft6nrmar
  index: 1
  profile: low-swap
  purpose: Measure
  revision: n2h3zotwrjosh
  sequence: 1
  settings:
    sysctl.vm.swappiness: "1"
    vm.transparent_hugepages: never
  variant: profile=low-swap
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: unfinished-mxkyzksrsre7k-trknb
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:40.313140Z"
  hold:
    expires: "2126-12-02T08:53:38Z"
    id: 9l7sjclqf5jzj
  log: file:///archive/v1/default/unfinished/unfinished-mxkyzksrsre7k.9135231b-ec7b-47c0-b442-3e753bb6ea53.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1024
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
    settings:
      sysctl.vm.swappiness: "1"
      vm.transparent_hugepages: never
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:39.352695Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: 0efd77a7-fa5b-49fa-a2a3-782c7c802966
---
apiVersion: quietbench.dev/v1alpha1
kind: Trial
metadata:
  creationTimestamp: "2026-12-26T08:53:37Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: unfinished
    quietbench.dev/profile: low-swap
  name: unfinished-zvn2gdl72npko
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Benchmark
    name: unfinished
    uid: df99b35c-6722-46d7-b8e8-4176917db816
  uid: 5975867e-e757-4cbf-9aea-ccadecd8e529
spec:
  attempt: 0
  baseline: profile=default
  benchmark: unfinished
  benchmarkUID: df99b35c-6722-46d7-b8e8-4176917db816
  block: 1
  criteria: mykmudzlcptbp
  edition: 4n5vs7roq5bx7
  group: unfinished-3b7ezr7ipejcy
  index: 1
  profile: low-swap
  purpose: Measure
  revision: n2h3zotwrjosh
  sequence: 1
  settings:
    sysctl.vm.swappiness: "1"
    vm.transparent_hugepages: never
  variant: profile=low-swap
status:
  containers:
  - counted: true
    image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    name: main
    node: node-0
    pod: unfinished-zvn2gdl72npko-2p8nx
    qosClass: BestEffort
  endTime: "2026-12-26T08:53:38.120683Z"
  hold:
    expires: "2126-12-02T08:53:36Z"
    id: pflxgtghqmftc
  log: file:///archive/v1/default/unfinished/unfinished-zvn2gdl72npko.5975867e-e757-4cbf-9aea-ccadecd8e529.log
  metrics:
  - better: higher
    name: rate
    unit: 1/s
    value: 1023
  nodes:
  - kernel: 6.12.0
    machine:
      cpuModel: Simulated CPU
      governor: powersave
    name: node-0
    noise:
      cpuPressurePercent: 0
      foreignCPUPercent: 0
      ioPressurePercent: 0
      memoryPressurePercent: 0
      stealPercent: 0
      throttledPercent: 0
    settings:
      sysctl.vm.swappiness: "1"
      vm.transparent_hugepages: never
  outcome: Succeeded
  parser: custom
  phase: Succeeded
  startTime: "2026-12-26T08:53:37.196417Z"
  workload:
    apiVersion: batch/v1
    kind: Job
    uid: efd66cfe-1d6b-4794-9988-e3afa512d428
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    quietbench.dev/placement: '{"profile":"low-swap","group":"unfinished-frab3do7ot53v"}'
    quietbench.dev/run: 6e54525c-3967-4dd2-8dc6-5c0830122493
  creationTimestamp: "2026-12-26T08:53:40Z"
  generation: 1
  labels:
    quietbench.dev/benchmark: unfinished
    quietbench.dev/trial: unfinished-frab3do7ot53v
  name: unfinished-frab3do7ot53v
  namespace: default
  ownerReferences:
  - apiVersion: quietbench.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Trial
    name: unfinished-frab3do7ot53v
    uid: 6e54525c-3967-4dd2-8dc6-5c0830122493
  uid: da7b9d7c-3cbe-4976-81c2-246afc477a19
spec:
  backoffLimit: 0
  completionMode: NonIndexed
  completions: 1
  manualSelector: false
  parallelism: 1
  podReplacementPolicy: TerminatingOrFailed
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: da7b9d7c-3cbe-4976-81c2-246afc477a19
  suspend: false
  template:
    metadata:
      annotations:
        quietbench.dev/containers: main
        quietbench.dev/placement: '{"profile":"low-swap","group":"unfinished-frab3do7ot53v"}'
        quietbench.dev/run: 6e54525c-3967-4dd2-8dc6-5c0830122493
      labels:
        batch.kubernetes.io/controller-uid: da7b9d7c-3cbe-4976-81c2-246afc477a19
        batch.kubernetes.io/job-name: unfinished-frab3do7ot53v
        controller-uid: da7b9d7c-3cbe-4976-81c2-246afc477a19
        job-name: unfinished-frab3do7ot53v
        quietbench.dev/benchmark: unfinished
        quietbench.dev/role: main
        quietbench.dev/trial: unfinished-frab3do7ot53v
    spec:
      containers:
      - args:
        - "1000"
        image: app
        imagePullPolicy: Always
        name: main
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Never
      schedulerName: quietbench
      securityContext: {}
      terminationGracePeriodSeconds: 30
      tolerations:
      - effect: NoSchedule
        key: quietbench.dev/reserved
        operator: Exists
status:
  active: 1
  ready: 0
  startTime: "2026-12-26T08:53:40Z"
  terminating: 0
  uncountedTerminatedPods: {}
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    quietbench.dev/containers: main
    quietbench.dev/noise-checked: "true"
    quietbench.dev/nudged: x9rb52x7
    quietbench.dev/placement: '{"profile":"low-swap","group":"unfinished-frab3do7ot53v"}'
    quietbench.dev/run: 6e54525c-3967-4dd2-8dc6-5c0830122493
  creationTimestamp: "2026-12-26T08:53:40Z"
  finalizers:
  - batch.kubernetes.io/job-tracking
  generateName: unfinished-frab3do7ot53v-
  generation: 1
  labels:
    batch.kubernetes.io/controller-uid: da7b9d7c-3cbe-4976-81c2-246afc477a19
    batch.kubernetes.io/job-name: unfinished-frab3do7ot53v
    controller-uid: da7b9d7c-3cbe-4976-81c2-246afc477a19
    job-name: unfinished-frab3do7ot53v
    quietbench.dev/benchmark: unfinished
    quietbench.dev/role: main
    quietbench.dev/trial: unfinished-frab3do7ot53v
  name: unfinished-frab3do7ot53v-sd86k
  namespace: default
  ownerReferences:
  - apiVersion: batch/v1
    blockOwnerDeletion: true
    controller: true
    kind: Job
    name: unfinished-frab3do7ot53v
    uid: da7b9d7c-3cbe-4976-81c2-246afc477a19
  uid: 46349354-4513-407a-87c7-e3771ea8a838
spec:
  containers:
  - args:
    - "1000"
    image: app
    imagePullPolicy: Always
    name: main
    resources: {}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
    volumeMounts:
    - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
      name: kube-api-access-g2cbx
      readOnly: true
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  nodeName: node-0
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Never
  schedulerName: quietbench
  securityContext: {}
  serviceAccount: default
  serviceAccountName: default
  terminationGracePeriodSeconds: 30
  tolerations:
  - effect: NoSchedule
    key: quietbench.dev/reserved
    operator: Exists
  - effect: NoExecute
    key: node.kubernetes.io/not-ready
    operator: Exists
    tolerationSeconds: 300
  - effect: NoExecute
    key: node.kubernetes.io/unreachable
    operator: Exists
    tolerationSeconds: 300
  volumes:
  - name: kube-api-access-g2cbx
    projected:
      defaultMode: 420
      sources:
      - serviceAccountToken:
          expirationSeconds: 3607
          path: token
      - configMap:
          items:
          - key: ca.crt
            path: ca.crt
          name: kube-root-ca.crt
      - downwardAPI:
          items:
          - fieldRef:
              apiVersion: v1
              fieldPath: metadata.namespace
            path: namespace
status:
  conditions:
  - lastProbeTime: null
    lastTransitionTime: "2026-12-26T08:53:40Z"
    status: "True"
    type: Ready
  - lastProbeTime: null
    lastTransitionTime: "2026-12-26T08:53:40Z"
    status: "True"
    type: ContainersReady
  - lastProbeTime: null
    lastTransitionTime: "2026-12-26T08:53:40Z"
    status: "True"
    type: PodScheduled
  containerStatuses:
  - image: app
    imageID: app@sha256:a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333
    lastState: {}
    name: main
    ready: true
    restartCount: 0
    started: true
    state:
      running:
        startedAt: "2026-12-26T08:53:40Z"
  hostIP: 127.0.0.1
  phase: Running
  podIP: 127.1.0.37
  podIPs:
  - ip: 127.1.0.37
  qosClass: BestEffort
  startTime: "2026-12-26T08:53:40Z"
