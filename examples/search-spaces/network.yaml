# No knob states a default, since those differ between kernels and
# distributions: the tuner also tries leaving each as the node has it.
apiVersion: quietbench.dev/v1alpha1
kind: SearchSpace
metadata: {name: network}
spec:
  description: TCP buffers and the receive path. Works for pods with a network of their own.
  knobs:
  - name: sysctl.net.ipv4.tcp_rmem
    values: [4096 65536 1048576, 4096 131072 6291456, 4096 262144 16777216, 4096 1048576 67108864]
  - name: sysctl.net.ipv4.tcp_wmem
    values: [4096 16384 1048576, 4096 16384 4194304, 4096 262144 16777216, 4096 1048576 67108864]
  - {name: sysctl.net.core.rmem_max, min: 262144, max: 67108864, step: 65536, scale: Log}
  - {name: sysctl.net.core.wmem_max, min: 262144, max: 67108864, step: 65536, scale: Log}
  - {name: sysctl.net.core.netdev_max_backlog, min: 500, max: 64000, step: 500, scale: Log}
  - {name: sysctl.net.core.netdev_budget, min: 100, max: 2400, step: 50, scale: Log}
  - {name: sysctl.net.core.busy_poll, min: 0, max: 200, step: 25}
  - {name: sysctl.net.core.busy_read, min: 0, max: 200, step: 25}
