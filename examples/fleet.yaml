# Is every node of the pool healthy? Four Benchmarks run on each node, and make
# one table of nodes by tests. A node fails if it is below `min`, or worse than
# the nodes with the same hardware by more than `failIfWorse`.
#
#   quietbench run -f examples/fleet.yaml --set seconds=30 --report fleet.html
#
# The minimums are low enough for any machine: raise them to what you paid for.
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: fleet-cpu}
spec:
  everyNode: true
  matrix: {seconds: [1]}
  repetitions: 5
  metrics:
  - {name: throughput, failIfWorse: 10%, min: 50}
  workload:
    template: |
      template:
        spec:
          containers:
          - name: sysbench
            image: docker.io/openeuler/sysbench:1.0.20-oe2403sp1
            command: [sh, -c, 'sysbench cpu run --time={{ .seconds }} --threads="$(nproc)"']
---
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: fleet-memory}
spec:
  everyNode: true
  matrix: {seconds: [1]}
  repetitions: 5
  metrics:
  - {name: throughput, failIfWorse: 15%, min: 100MB/s}
  workload:
    template: |
      template:
        spec:
          containers:
          - name: memory
            image: docker.io/openeuler/sysbench:1.0.20-oe2403sp1
            # Larger blocks than most CPUs can cache, and no limit on the bytes but the time.
            command: [sysbench, memory, run, "--time={{ .seconds }}", --memory-block-size=256M, --memory-total-size=0]
---
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: fleet-disk}
spec:
  everyNode: true
  matrix: {seconds: [1]}
  repetitions: 5
  metrics:
  - {name: throughput, failIfWorse: 20%, min: 100kB/s}
  workload:
    template: |
      template:
        spec:
          # This is the kubelet's disk. For another, name a claim of each node's own:
          # persistentVolumeClaim: {claimName: "scratch-{{ .node }}"}
          volumes: [{name: scratch, emptyDir: {}}]
          containers:
          - name: disk
            image: docker.io/openeuler/sysbench:1.0.20-oe2403sp1
            volumeMounts: [{name: scratch, mountPath: /scratch}]
            workingDir: /scratch
            command: [sh, -ec]
            # Each write is synced, so that the disk is measured and not the page cache.
            args:
            - |
              files="--file-num=1 --file-total-size=64M"
              sysbench fileio $files prepare >/dev/null
              sysbench fileio $files --file-test-mode=rndwr --file-fsync-all=on --time={{ .seconds }} run
---
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: fleet-network}
spec:
  everyNode: true
  matrix: {seconds: [1]}
  # Each repetition gives a node another partner.
  repetitions: 5
  placement: {nodes: 2}
  metrics:
  - {name: throughput, failIfWorse: 15%, min: 100Mbit/s}
  workload:
    server: |
      containers:
      - name: server
        image: docker.io/nicolaka/netshoot:v0.14
        command: [iperf3, --server]
        readinessProbe:
          # A TCP probe would count as a client. 1451 is port 5201 in hexadecimal.
          exec: {command: [sh, -c, "grep -qi ':1451 ' /proc/net/tcp /proc/net/tcp6"]}
          periodSeconds: 1
    template: |
      template:
        spec:
          containers:
          - name: iperf3
            image: docker.io/nicolaka/netshoot:v0.14
            command: [iperf3, --client, $(QUIETBENCH_SERVER), --time, {{ .seconds }}, --parallel, 4]
