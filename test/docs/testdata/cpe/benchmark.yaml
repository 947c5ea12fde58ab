apiVersion: cpe.cogadvisor.io/v1
kind: Benchmark
metadata: {name: primes}
spec:
  benchmarkOperator: {name: none}
  benchmarkSpec: |
    template:
      spec:
        containers:
        - {name: sysbench, image: sysbench, command: [sysbench, cpu, run, "--threads={{ .threads }}"]}
  parserKey: sysbench
  repetition: 1
  iterationSpec:
    iterations:
    - {name: threads, values: ["1", "2"]}
