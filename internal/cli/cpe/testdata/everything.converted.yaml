# in: BenchmarkOperator "loadgen": example.com/v1 Load is not built in: check its succeeded and failed, and add overrides that keep it from retrying
# in: BenchmarkOperator "loadgen": add its podTemplates, or label the Benchmarks' namespaces quietbench.dev/mark-pods=true
# in: BenchmarkOperator "loadgen": the chart's user and password are left out: pull the chart with helm, and name its file
# in: BenchmarkOperator "loadgen": the operator is not installed by itself: run quietbench kinds install loadgen -n loadgen
# in: ConfigMap "memory": readahead=128,4096 is left out: setting "disk.readahead" is unknown: use sysctl.NAME, sysfs./sys/PATH or one of cpu.boost, cpu.energy_perf_bias, cpu.energy_performance_preference, cpu.governor, cpu.max_perf_pct, cpu.min_perf_pct, cpu.no_turbo, vm.transparent_hugepage.defrag, vm.transparent_hugepages
# in: ConfigMap "memory": kernel.sched_nr_migrate=8,64 is left out: it left sysctl in Linux 5.13; on 6.6 and later, add the knob sysfs./sys/kernel/debug/sched/nr_migrate
# in: ConfigMap "memory": kernel.panic=0,10 is left out: setting sysctl.kernel.panic is refused because the kubelet relies on it: list it under allowDangerous to use it
# in: ConfigMap "memory": zone_reclaim_mode is read as vm.zone_reclaim_mode
# in: Benchmark "cache": unknown field "spec.exportDst" is left out
# in: Benchmark "cache": all pods of its Load share one node, unless you set placement.nodes
# in: Benchmark "cache": "shape" has the value "8;1K" twice, and runs it once
# in: Benchmark "cache": the template computes with "verbose", so it stays text: where a custom kind needs a number, write {{ .verbose | int }}
# in: Benchmark "cache": the name "build" is taken, so results show "cpe_build"
# in: Benchmark "cache": the nodeSelection holds for all of the workload's pods, not only for those at .placement
# in: Benchmark "cache": the ImageStream "stream" is left out: only a BuildConfig can be followed
---
apiVersion: quietbench.dev/v1alpha1
kind: WorkloadKind
metadata:
  name: loadgen
spec:
  apiVersion: example.com/v1
  failed: object.status.state == "Failed"
  install:
    chart:
      name: loadgen
      namespace: loadgen
      release: loadgen-release
      repository: https://example.com/charts
    manifests:
    - https://example.com/loadgen/crd.yaml
  kind: Load
  succeeded: object.status.state == "Complete"
---
apiVersion: quietbench.dev/v1alpha1
kind: SearchSpace
metadata:
  name: memory
spec:
  knobs:
  - max: "95"
    min: "0"
    name: sysctl.vm.swappiness
    step: "10"
  - name: sysctl.vm.zone_reclaim_mode
    values:
    - "0"
    - "1"
  - name: sysctl.net.ipv4.tcp_wmem
    values:
    - 4096 8192 65536
    - 4096 16384 131072
  - name: vm.transparent_hugepages
    values:
    - madvise
    - never
---
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata:
  name: cache
  namespace: perf
spec:
  buildConfigs:
  - cache-image
  compare:
  - policy
  - cpe_build
  - profile
  - build
  matrix:
    cpe_build:
    - 2.5
    policy:
    - lru
    - "1.10"
    shape:
    - - 8
      - 1K
    - - 64
      - "010"
    verbose:
    - "0"
  metric:
    better: lower
  parallelism: 1
  parser: stress
  pause: 1m30s
  placement:
    nodeSelectorTerms:
    - matchExpressions:
      - key: disk
        operator: In
        values:
        - nvme
      - key: spot
        operator: DoesNotExist
  profiles:
  - default
  repetitions: 6
  tuning:
    searchSpace: memory
  workload:
    kind: loadgen
    template: |
      {{ $_ := set . "build" .cpe_build }}clients: {{ index .shape 0 }}
      size: {{ index .shape 1 }}
      version: {{ .build }}
      policy: {{ .policy }}
      {{- if .verbose }}
      verbose: true
      {{- end }}
