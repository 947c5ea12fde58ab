# Two workers on two nodes, run by JobSet's controller: quietbench kinds install jobset
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: workers}
spec:
  matrix:
    prime: [10000, 20000]
  repetitions: 1
  placement: {nodes: 2}
  workload:
    kind: JobSet
    template: |
      replicatedJobs:
      - name: worker
        replicas: 2
        template:
          spec:
            template:
              spec:
                containers:
                - name: sysbench
                  image: docker.io/openeuler/sysbench:1.0.20-oe2403sp1
                  command: [sysbench, cpu, run, --time=1, "--cpu-max-prime={{ .prime }}"]
