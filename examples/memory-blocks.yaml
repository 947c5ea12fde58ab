# Which block size writes memory fastest? `compare` makes the sizes compete; the
# first is the baseline.
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: memory}
spec:
  matrix:
    size: [1K, 16K]
  compare: [size]
  repetitions: 5
  workload:
    template: |
      template:
        spec:
          containers:
          - name: sysbench
            image: docker.io/openeuler/sysbench:1.0.20-oe2403sp1
            command: [sysbench, memory, run, --time=1, "--memory-block-size={{ .size }}"]
