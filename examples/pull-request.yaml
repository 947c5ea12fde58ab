# Did this image make Redis slower? The gate covers the throughput and the p99
# of both GET and SET. docs/ci.md has the command for a pull request.
apiVersion: v1
kind: ConfigMap
metadata: {name: redis}
data:
  redis.conf: |
    protected-mode no
    save ""
---
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: redis}
spec:
  # --build replaces these.
  builds: [docker.io/library/redis:7.2, docker.io/library/redis:7.4]
  matrix:
    clients: [50]
    requests: [1000000]
  metrics:
  - {name: throughput, failIfWorse: 5%}
  - {name: latency_p99, failIfWorse: 20%}
  repetitions: 8
  placement: {nodes: 2}
  # These two clean up after a CI runner that was killed outright.
  deadline: 1h
  ttlAfterFinished: 24h
  workload:
    server: |
      containers:
      - name: redis
        image: {{ .build }}
        command: [redis-server, /config/redis.conf]
        readinessProbe: {tcpSocket: {port: 6379}, periodSeconds: 1}
        volumeMounts: [{name: config, mountPath: /config}]
      volumes: [{name: config, configMap: {name: redis}}]
    template: |
      template:
        spec:
          containers:
          - name: redis-benchmark
            image: docker.io/library/redis:7.4
            command: [redis-benchmark, -h, $(QUIETBENCH_SERVER), -t, "set,get", --csv]
            args: [-c, {{ .clients }}, "-n", {{ .requests }}]
