apiVersion: v2
name: quietbench
description: Run benchmarks on quiet, tuned Kubernetes nodes, and compare them honestly
version: 0.1.0
appVersion: 0.1.0
# For admission policies, and the node's name in a pod's token.
kubeVersion: ">=1.30.0-0"
