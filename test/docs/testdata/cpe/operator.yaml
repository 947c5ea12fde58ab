apiVersion: cpe.cogadvisor.io/v1
kind: BenchmarkOperator
metadata: {name: none}
spec: {apiVersion: batch/v1, kind: Job}
---
apiVersion: cpe.cogadvisor.io/v1
kind: BenchmarkOperator
metadata: {name: mpi}
spec:
  apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  adaptor: mpi
  crd: {host: ., paths: [/mpijob-crd.yaml]}
