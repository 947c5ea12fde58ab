# Which of these network settings keep iperf3 from 10 Gbit/s? The search space is the
# administrator's to apply; anyone may then search it.
apiVersion: quietbench.dev/v1alpha1
kind: SearchSpace
metadata: {name: host-tcp}
spec:
  description: TCP settings, for pods on the host's network
  knobs:
  - name: sysctl.net.ipv4.tcp_rmem
    values: [4096 16384 16384, 4096 65536 262144, 4096 131072 1048576, 4096 131072 6291456, 4096 131072 33554432]
  - {name: sysctl.net.core.somaxconn, min: 128, max: 65536, step: 128, scale: Log, default: 4096}
  - {name: sysctl.net.ipv4.tcp_max_syn_backlog, min: 128, max: 65536, step: 128, scale: Log}
  - {name: sysctl.net.ipv4.tcp_autocorking, values: [0, 1], default: 1}
  - {name: sysctl.net.ipv4.tcp_slow_start_after_idle, values: [0, 1], default: 1}
  - {name: sysctl.net.ipv4.tcp_sack, values: [0, 1], default: 1}
  - {name: sysctl.net.ipv4.tcp_fin_timeout, min: 10, max: 120, step: 10, default: 60}
---
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: tcp-tuning}
spec:
  tuning: {searchSpace: host-tcp, trials: 30}
  workload:
    template: |
      template:
        spec:
          hostNetwork: true
          containers:
          - name: iperf3
            image: docker.io/nicolaka/netshoot:v0.14
            command: [sh, -c]
            args:
            - |
              iperf3 --server --bind 127.0.0.1 --one-off >/dev/null &
              until grep -q ':1451 00000000:0000 0A' /proc/net/tcp; do sleep 0.1; done
              # Without a rate, loopback measures how busy the machine's CPUs are.
              iperf3 --client 127.0.0.1 --bitrate 10G --time 1
