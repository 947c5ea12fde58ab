# What a release runs while it is recorded. A simulated pod prints the number in its argument, with some noise.
apiVersion: quietbench.dev/v1alpha1
kind: TuningProfile
metadata: {name: low-swap}
spec:
  description: Swap as little as possible.
  settings: {sysctl.vm.swappiness: "1", vm.transparent_hugepages: never}
---
apiVersion: quietbench.dev/v1alpha1
kind: SearchSpace
metadata: {name: swap}
spec:
  knobs: [{name: sysctl.vm.swappiness, min: "0", max: "100", step: "50"}]
---
apiVersion: quietbench.dev/v1alpha1
kind: WorkloadKind
metadata: {name: plain-job}
spec:
  apiVersion: batch/v1
  kind: Job
  podTemplates: [spec.template]
  overrides: {spec.backoffLimit: 0, spec.template.spec.restartPolicy: Never}
  succeeded: object.status.conditions.exists(c, c.type == 'Complete')
  failed: object.status.conditions.exists(c, c.type == 'Failed')
---
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: comparison}
spec:
  matrix: {size: [1000, 1200]}
  compare: [size]
  repetitions: 6
  customMetrics: [{name: rate, regex: 'rate (\d+)', unit: 1/s}]
  workload:
    template: "template: {spec: {containers: [{name: main, image: app, args: ['{{ .size }}']}]}}"
---
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: tuning}
spec:
  tuning:
    searchSpace: swap
    params: [{name: threads, values: ["1", "2"], default: "1"}]
    trials: 18
  customMetrics: [{name: rate, regex: 'rate (\d+)', unit: 1/s}]
  workload:
    template: "template: {spec: {containers: [{name: main, image: app, args: ['{{ mul .threads 1000 }}']}]}}"
---
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: unfinished}
spec:
  suspend: true
  profiles: [default, low-swap]
  repetitions: 4
  parallelism: 1
  # The trial that was running must not time out, however much later the test runs.
  timeout: 99999h99999h99999h
  customMetrics: [{name: rate, regex: 'rate (\d+)', unit: 1/s}]
  workload:
    kind: plain-job
    template: "template: {spec: {containers: [{name: main, image: app, args: ['1000']}]}}"
