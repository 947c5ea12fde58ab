# These exist on virtual machines too. On bare metal, add
#   - {name: cpu.governor, values: [performance, powersave]}
apiVersion: quietbench.dev/v1alpha1
kind: SearchSpace
metadata: {name: cpu}
spec:
  description: The scheduler and the kernel's periodic work
  knobs:
  - {name: sysctl.kernel.numa_balancing, values: [0, 1]}
  - {name: sysctl.kernel.sched_cfs_bandwidth_slice_us, min: 1000, max: 20000, step: 500, scale: Log}
  - {name: sysctl.kernel.timer_migration, values: [0, 1]}
  - {name: sysctl.vm.stat_interval, min: 1, max: 60, scale: Log}
