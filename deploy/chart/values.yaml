image:
  # Build it with `make image`, and push it where your nodes can pull it.
  repository: localhost/quietbench
  # The default is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

scheduler:
  # own: a stock kube-scheduler runs beside the extender.
  # cluster: you register the extender with the cluster's scheduler.
  mode: own
  # For own. The default is registry.k8s.io/kube-scheduler at the cluster's version.
  image: ""
  resources:
    requests: {cpu: 50m, memory: 128Mi}
  # For cluster: the common name of the scheduler's client certificate, where the scheduler
  # finds its certificates, and the extender's URL (by default the Service's name).
  identity: quietbench-scheduler
  certDir: /etc/kubernetes/quietbench
  extenderURL: ""

# The pod with the extender and the planner.
server:
  replicas: 2
  nodeSelector: {}
  tolerations: []
  # The default spreads the replicas, and keeps them off pool nodes where it can.
  affinity: {}
  priorityClassName: ""
  podAnnotations: {}
  # Such as azure.workload.identity/use: "true".
  podLabels: {}
  # The API server must reach both ports. EKS's usual security groups admit 9443 and 8443.
  # With 0, an installation keeps the Benchmark webhook's port, and a new one gets 8443.
  podWebhookPort: 9443
  benchmarkWebhookPort: 0
  serviceAccountAnnotations: {}
  # Set this to null on OpenShift, which picks the user itself.
  user: 65532
  verbosity: 0

extender:
  extraArgs: []
  resources:
    # At 5,000 nodes and 50,000 pods it needs 200Mi.
    requests: {cpu: 50m, memory: 128Mi}

planner:
  extraArgs: []
  resources:
    # This covers 10,000 finished Trials of 128 metrics.
    requests: {cpu: 50m, memory: 256Mi}

pool:
  # The most nodes held at once; 0 is no limit.
  maxNodesPerPool: 0
  maxNodesPerNamespace: 0
  maxHold: 6h
  # How long a group may hold nodes while its pod cannot start.
  startDeadline: 2m
  # How long a node that is new in a pool is refused while its agent has not reported. Unused without a back end.
  agentWait: 5m
  usageInterval: 15s
  usageMaxAge: 3m
  prometheus:
    url: ""
    # A Secret whose key `token` is a bearer token.
    tokenSecret: ""
    # A ConfigMap with the CA of Prometheus's certificate, and its key.
    # On OpenShift they are openshift-service-ca.crt and service-ca.crt.
    caConfigMap: ""
    caKey: ca.crt
    # For each resource, a query that gives each node's usage from 0 to 1.
    queries: {}

# Where raw logs are kept. Set one of url and claim.
archive:
  # s3://bucket/prefix, gs://bucket/prefix or azblob://container/prefix
  url: ""
  # A Secret with environment variables, such as AWS_ACCESS_KEY_ID.
  credentialsSecret: ""
  # A PersistentVolumeClaim that all replicas can mount.
  claim: ""

agent:
  enabled: true
  # Narrows the pool nodes on which it runs.
  nodeSelector: {}
  priorityClassName: ""
  stateDir: /var/lib/quietbench
  # These are ports of the node.
  metricsPort: 9711
  healthPort: 9712
  # Such as --max-foreign-cores=0.3.
  extraArgs: []
  resources:
    requests: {cpu: 10m, memory: 64Mi}
  # It writes the node's /proc/sys and /sys, which the default AppArmor and SELinux profiles forbid.
  securityContext:
    runAsUser: 0
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL], add: [NET_ADMIN, SYS_ADMIN]}
    seccompProfile: {type: RuntimeDefault}
    appArmorProfile: {type: Unconfined}
    seLinuxOptions: {type: spc_t}

# On OpenShift this back end can take the agent's place. It measures no noise.
nodeTuningOperator:
  enabled: false
  namespace: openshift-cluster-node-tuning-operator
  extraArgs: []
  resources:
    requests: {cpu: 10m, memory: 64Mi}

certificates:
  # They are renewed halfway through.
  lifetime: 8760h
  # Leaves them to cert-manager, which must be installed.
  certManager: false

rbac:
  # Who may read TuningProfiles, SearchSpaces and WorkloadKinds, as `quietbench run` does.
  catalogReaders:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}

networkPolicy:
  enabled: true
  # The peers that the API server and the cluster's scheduler call from. Empty admits all.
  controlPlane: []
  # The peers that may scrape metrics.
  monitoring:
  - namespaceSelector: {}

monitoring:
  # The first two need the Prometheus Operator. The dashboard is a ConfigMap for Grafana's sidecar.
  serviceMonitor: false
  alerts: false
  dashboard: false
  # Labels by which your Prometheus selects monitors and rules.
  labels: {}

uninstall:
  # How long to wait for the nodes to be restored. Keep it below helm's --timeout.
  timeout: 4m
