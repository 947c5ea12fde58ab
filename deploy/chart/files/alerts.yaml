# Every replica reports the whole pool, so gauges are combined with max.
groups:
- name: quietbench
  rules:
  - alert: QuietbenchNodeNotRestored
    expr: max by (pool) (quietbench_holds{state="RestoreFailed"}) > 0
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: A node of pool {{ $labels.pool }} keeps a benchmark's settings, and stays tainted.
      description: quietbench doctor names the node and the setting.
  - alert: QuietbenchReleaseStuck
    expr: max by (pool) (quietbench_holds{state="Releasing"}) > 0 unless on () sum(increase(quietbench_holds_ended_total[15m])) > 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: A node of pool {{ $labels.pool }} is not coming free.
      description: Its benchmark pod has not ended, or its agent does not answer. See kubectl get benchnodes.
  - alert: QuietbenchExtenderDown
    expr: absent(quietbench_waiting_pods)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No extender is ready, so benchmark pods wait and held nodes stay tainted.
      description: Run quietbench doctor.
  - alert: QuietbenchPlannerDown
    expr: absent(leader_election_master_status{name="quietbench-planner"} == 1)
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: No planner leads, so Benchmarks stand still.
      description: Run quietbench doctor.
  - alert: QuietbenchAgentDown
    expr: up{job="quietbench-agent"} == 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: The agent on {{ $labels.node }} does not answer.
      description: The node cannot be tuned, measured or restored until it does.
  - alert: QuietbenchFilterSlow
    expr: histogram_quantile(0.99, sum by (le) (rate(quietbench_extender_call_duration_seconds_bucket{verb="filter"}[10m]))) > 0.5
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The extender takes {{ $value | humanizeDuration }} to filter nodes.
      description: The scheduler places nothing else meanwhile. Give the extender more CPU.
  - alert: QuietbenchPodWaitingLong
    expr: max(quietbench_longest_wait_seconds) > 6 * 3600
    labels: {severity: info}
    annotations:
      summary: A benchmark pod has waited {{ $value | humanizeDuration }} for a node.
      description: quietbench explain says why.
  - alert: QuietbenchTuningFailing
    expr: sum by (node) (increase(quietbench_agent_apply_failures_total[30m])) > 3
    labels: {severity: warning}
    annotations:
      summary: Settings keep failing on {{ $labels.node }}.
      description: The failed Trials name the setting.
  - alert: QuietbenchTrialsDisturbed
    expr: sum(increase(quietbench_trials_finished_total{outcome="Disturbed"}[1h])) > 5 + 0.25 * sum(increase(quietbench_trials_finished_total[1h]))
    labels: {severity: info}
    annotations:
      summary: More than a quarter of the trials are disturbed and run again.
      description: Something else is using the pool's nodes. The Trials say what was measured.
  - alert: QuietbenchArchiveFailing
    expr: sum(increase(quietbench_archive_failures_total[15m])) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Logs are not reaching the archive.
      description: The planner's log has the cause.
  - alert: QuietbenchBuildWorse
    expr: count by (namespace, benchmark, build, previous) (time() - quietbench_step_timestamp_seconds{verdict="worse"} < 24 * 3600)
    labels: {severity: warning}
    annotations:
      summary: In {{ $labels.benchmark }}, build {{ $labels.build }} is worse than {{ $labels.previous }}.
      description: Fresh pairs have confirmed it. quietbench history {{ $labels.benchmark }} -n {{ $labels.namespace }} has the figures.
