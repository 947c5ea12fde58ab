apiVersion: quietbench.dev/v1alpha1
kind: SearchSpace
metadata: {name: huge-pages}
spec:
  knobs:
  - {name: vm.transparent_hugepages, values: [always, madvise, never], default: madvise}
  - {name: sysctl.vm.swappiness, min: 0, max: 100, step: 10, default: 60}
