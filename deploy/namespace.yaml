apiVersion: v1
kind: Namespace
metadata:
  name: quietbench-system
  # The agent needs the node's network, /proc and /sys.
  labels: {pod-security.kubernetes.io/enforce: privileged}
