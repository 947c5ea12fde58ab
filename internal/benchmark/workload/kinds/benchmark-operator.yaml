apiVersion: quietbench.dev/v1alpha1
kind: WorkloadKind
metadata: {name: benchmark-operator}
spec:
  apiVersion: ripsaw.cloudbulldozer.io/v1alpha1
  kind: Benchmark
  succeeded: object.status.state == "Complete"
  failed: object.status.state == "Failed"
  logs:
    pods: '!pod.metadata.name.matches("-server-|-prefill-|^backpack-")'
