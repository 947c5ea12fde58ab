apiVersion: v1
kind: ConfigMap
metadata: {name: node-tuning-search-space}
data:
  sysctl.int: vm.swappiness=0,100,10
