# How much do small TCP receive buffers cost? The profile is the administrator's
# to apply; anyone may then run under it. Before Kubernetes 1.32 and OpenShift 4.21,
# the pod needs hostNetwork: true.
apiVersion: quietbench.dev/v1alpha1
kind: TuningProfile
metadata: {name: small-buffers}
spec:
  description: TCP receive buffers of 8 KiB
  settings:
    sysctl.net.ipv4.tcp_rmem: 4096 8192 8192
---
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: tcp}
spec:
  profiles: [default, small-buffers]
  repetitions: 6
  workload:
    template: |
      template:
        spec:
          containers:
          - name: iperf3
            image: docker.io/nicolaka/netshoot:v0.14
            command: [sh, -c]
            args:
            - |
              iperf3 --server --one-off >/dev/null &
              until grep -qi ':1451 ' /proc/net/tcp /proc/net/tcp6; do sleep 0.1; done
              iperf3 --client 127.0.0.1 --time 1
