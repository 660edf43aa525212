# templates/alerts.yaml replaces $scope with the release's matchers, and links each alert to its
# heading in docs/fleet/runbook.md. Every coordinator exports the fleet's gauges, hence `max`.
rules:
  - alert: TapswarmNoCoordinator
    expr: absent(up{$scope,component="coordinator"} == 1)
    for: 2m
    labels: {severity: critical}
    annotations: {summary: No coordinator is running.}

  - alert: TapswarmRedisUnreachable
    # One that has waited for Redis since its start does not export the gauge yet.
    expr: max(up{$scope,component="coordinator"}) == 1 unless max(tapswarm_store_up{$scope}) == 1
    for: 2m
    labels: {severity: critical}
    annotations: {summary: No coordinator can use Redis.}

  - alert: TapswarmNoLeader
    expr: max(tapswarm_leader{$scope}) == 0 and max(tapswarm_store_up{$scope}) == 1
    for: 5m
    labels: {severity: critical}
    annotations: {summary: No coordinator is doing the periodic work.}

  - alert: TapswarmPodDown
    expr: max by (component, pod) (up{$scope}) == 0
    for: 10m
    labels: {severity: warning}
    annotations: {summary: "{{ $labels.pod }} cannot be scraped."}

  - alert: TapswarmVersionsDiffer
    expr: count(count by (version) (tapswarm_build_info{$scope})) > 1
    for: 2h
    labels: {severity: warning}
    annotations: {summary: An upgrade has not finished.}

  - alert: TapswarmHeartbeatsSlow
    expr: histogram_quantile(0.99, sum by (le) (rate(tapswarm_heartbeat_seconds_bucket{$scope}[5m]))) > 1
    for: 10m
    labels: {severity: warning}
    annotations: {summary: Coordinators take over a second to serve heartbeats.}

  - alert: TapswarmQueueStalled
    expr: max(tapswarm_queue_longest_wait_seconds{$scope}) > 900
    for: 5m
    labels: {severity: warning}
    annotations: {summary: "A campaign has waited {{ $value | humanizeDuration }} for phones."}

  - alert: TapswarmCampaignsFailing
    expr: >-
      sum(increase(tapswarm_campaigns_ended_total{$scope,ending="failed"}[1h])) > 2.5
      and sum(increase(tapswarm_campaigns_ended_total{$scope,ending="failed"}[1h]))
      / sum(increase(tapswarm_campaigns_ended_total{$scope}[1h])) > 0.25
    for: 5m
    labels: {severity: warning}
    annotations: {summary: Over a quarter of campaigns cannot do their work.}

  - alert: TapswarmReportsFailing
    expr: sum(increase(tapswarm_reports_total{$scope,outcome="failed"}[5m])) > 0
    for: 10m
    labels: {severity: critical}
    annotations: {summary: Reports keep failing to build.}

  - alert: TapswarmExpiryFailing
    expr: sum(increase(tapswarm_expiries_total{$scope,outcome="failed"}[15m])) > 0
    for: 1h
    labels: {severity: warning}
    annotations: {summary: Expired campaigns cannot be deleted.}

  - alert: TapswarmCallsRefused
    expr: sum by (limit) (increase(tapswarm_refusals_total{$scope}[5m])) > 0
    for: 10m
    labels: {severity: warning}
    annotations: {summary: "A coordinator is at its limit on {{ $labels.limit }}."}

  - alert: TapswarmHostsOffline
    # An offline host stays on the list, so only those that went lately count.
    expr: >-
      max(tapswarm_hosts{$scope,state="offline"})
      > min(min_over_time(tapswarm_hosts{$scope,state="offline"}[6h]))
    for: 10m
    labels: {severity: warning}
    annotations: {summary: More hosts are offline than a few hours ago.}

  - alert: TapswarmPhonesQuarantined
    expr: >-
      max(tapswarm_phones{$scope,state="quarantined"})
      / sum(max by (state) (tapswarm_phones{$scope,state=~"idle|leased|quarantined"})) > 0.2
    for: 30m
    labels: {severity: warning}
    annotations: {summary: "{{ $value | humanizePercentage }} of the phones are in quarantine."}

  - alert: TapswarmLeasesLapsing
    expr: sum(increase(tapswarm_leases_lapsed_total{$scope}[10m])) > 0
    for: 30m
    labels: {severity: warning}
    annotations: {summary: Hosts keep losing their leases.}

  - alert: TapswarmHeartbeatsFailing
    expr: >-
      sum by (node, pod) (rate(tapswarm_heartbeats_total{$scope,outcome="failed"}[5m]))
      / sum by (node, pod) (rate(tapswarm_heartbeats_total{$scope}[5m])) > 0.2
    for: 10m
    labels: {severity: warning}
    annotations: {summary: "The host on {{ $labels.node }} often gets no answer from a coordinator."}

  - alert: TapswarmSpoolFilling
    expr: max by (node, pod) (tapswarm_spool_bytes{$scope} / tapswarm_spool_limit_bytes{$scope}) > 0.5
    for: 5m
    labels: {severity: warning}
    annotations: {summary: "The spool on {{ $labels.node }} is {{ $value | humanizePercentage }} full."}

  - alert: TapswarmNoInferenceWorker
    expr: absent(up{$scope,component="inference"} == 1)
    for: 5m
    labels: {severity: warning}
    annotations: {summary: No inference worker is running.}

  - alert: TapswarmModelDeadlinesMissed
    expr: >-
      sum(rate(tapswarm_model_missed_deadlines_total{$scope}[5m]))
      / sum(rate(tapswarm_model_questions_total{$scope}[5m])) > 0.05
    for: 10m
    labels: {severity: warning}
    annotations: {summary: "{{ $value | humanizePercentage }} of requests to the model get no answer in time."}

  - alert: TapswarmInferenceLagging
    expr: max by (pod) (avg_over_time(tapswarm_inference_consumer_lag{$scope}[5m])) > 64
    for: 10m
    labels: {severity: warning}
    annotations: {summary: "Requests are piling up for {{ $labels.pod }}."}

  - alert: TapswarmInferenceErrors
    expr: >-
      sum(rate(tapswarm_inference_requests_total{$scope,outcome=~"malformed|refused|failed"}[5m]))
      / sum(rate(tapswarm_inference_requests_total{$scope}[5m])) > 0.01
    for: 10m
    labels: {severity: warning}
    annotations: {summary: "Workers cannot answer {{ $value | humanizePercentage }} of requests."}
