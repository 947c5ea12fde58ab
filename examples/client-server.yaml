# iperf3 between two nodes. Each trial starts the server, and the client once
# the server is ready. Both keep their node for the whole block.
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: client-server}
spec:
  matrix:
    streams: [1, 4]
  compare: [streams]
  repetitions: {min: 5, max: 10, precision: 5%}
  placement: {nodes: 2}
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
          - name: client
            image: docker.io/nicolaka/netshoot:v0.14
            command: [iperf3, --client, $(QUIETBENCH_SERVER), --time, 1, --parallel, {{ .streams }}]
