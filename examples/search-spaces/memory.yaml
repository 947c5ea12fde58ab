apiVersion: quietbench.dev/v1alpha1
kind: SearchSpace
metadata: {name: memory}
spec:
  description: Huge pages, write-back and reclaim
  knobs:
  - {name: vm.transparent_hugepages, values: [always, madvise, never]}
  - {name: vm.transparent_hugepage.defrag, values: [always, defer, defer+madvise, madvise, never]}
  - {name: sysctl.vm.dirty_ratio, min: 10, max: 80, step: 5}
  - {name: sysctl.vm.dirty_background_ratio, min: 1, max: 20}
  - {name: sysctl.vm.swappiness, min: 0, max: 100, step: 10}
  - {name: sysctl.vm.vfs_cache_pressure, min: 10, max: 1000, step: 10, scale: Log}
  - {name: sysctl.vm.watermark_scale_factor, min: 10, max: 500, step: 10, scale: Log}
  - {name: sysctl.vm.compaction_proactiveness, min: 0, max: 80, step: 10}
