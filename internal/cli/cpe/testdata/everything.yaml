apiVersion: cpe.cogadvisor.io/v1
kind: Benchmark
metadata: {name: cache, namespace: perf, resourceVersion: "7"}
spec:
  benchmarkOperator: {name: loadgen}
  benchmarkSpec: |
    clients: {{ index .shape 0 }}
    size: {{ index .shape 1 }}
    version: {{ .build }}
    policy: {{ .policy }}
    {{- if .verbose }}
    verbose: true
    {{- end }}
  repetition: 6
  interval: 90
  parserKey: stress
  exportDst: [somewhere]
  trackBuildConfigs:
  - {name: cache-image, namespace: perf}
  - {name: stream, kind: ImageStream}
  iterationSpec:
    minimize: true
    iterations:
    - {name: shape, values: ["8;1K", "64;010", "8;1K"]}
    - {name: verbose, values: ["0"]}
    configurations:
    - {name: policy, values: [lru, "1.10"]}
    - {name: build, values: ["2.5"]}
    nodeSelection:
      location: .placement
      values: [default, auto-tuned]
      selector:
        matchLabels: {disk: nvme}
        matchExpressions: [{key: spot, operator: DoesNotExist}]
---
apiVersion: cpe.cogadvisor.io/v1
kind: BenchmarkOperator
metadata: {name: loadgen, namespace: default}
spec:
  apiVersion: example.com/v1
  kind: Load
  adaptor: ripsaw
  crd: {host: "https://example.com/loadgen", paths: [/crd.yaml]}
  deploySpec:
    namespace: loadgen
    helm: {entity: loadgen, repoName: example, url: "https://example.com/charts", user: me, password: hunter2}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: memory}
data:
  sysctl.int: |
    vm.swappiness=0,95,10
    kernel.sched_nr_migrate=8,64
    kernel.panic=0,10
  sysctl.set: |
    zone_reclaim_mode=0,1
    net.ipv4.tcp_wmem=4096 8192 65536, 4096 16384 131072
  vm.set: transparent_hugepages=madvise,never
  disk.int: readahead=128,4096
---
apiVersion: v1
kind: ConfigMap
metadata: {name: not-a-space}
data: {greeting: hello}
