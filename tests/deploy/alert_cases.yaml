# For each alert: series, a sample a minute, under which it fires by minute `at` and says `summary`,
# and sets of series under which it stays quiet until then. The notation is promtool's.
TapswarmNoCoordinator:
  at: 10
  fires: {'up{component="coordinator"}': 1 1 0x10, 'up{component="host"}': 1x10}
  summary: No coordinator is running.
  quiet:
    - {'up{component="coordinator",pod="a"}': 0x10, 'up{component="coordinator",pod="b"}': 1x10}
    - {'up{component="coordinator"}': 1 1 0 1x10}
TapswarmRedisUnreachable:
  at: 10
  # The coordinator loses Redis, and is restarted without it.
  fires: {'up{component="coordinator"}': 1x10, 'tapswarm_store_up{}': 1 0 0 stale}
  summary: No coordinator can use Redis.
  quiet:
    - {'up{component="coordinator"}': 1x10, 'tapswarm_store_up{pod="a"}': 0x10, 'tapswarm_store_up{pod="b"}': 1x10}
    - {'up{component="coordinator"}': 1x10, 'tapswarm_store_up{}': 1 0 1x10}
    - {'up{component="coordinator"}': 0x10}
TapswarmNoLeader:
  at: 10
  fires: {'tapswarm_leader{}': 0x10, 'tapswarm_store_up{}': 1x10}
  summary: No coordinator is doing the periodic work.
  quiet:
    - {'tapswarm_leader{pod="a"}': 0x10, 'tapswarm_leader{pod="b"}': 1x10, 'tapswarm_store_up{}': 1x10}
    - {'tapswarm_leader{}': 0x10, 'tapswarm_store_up{}': 0x10}
TapswarmPodDown:
  at: 15
  fires: {'up{component="host",pod="a"}': 0x15, 'up{component="host",pod="b"}': 1x15}
  labels: {component: host, pod: a}
  summary: a cannot be scraped.
  quiet:
    - {'up{component="host",pod="a"}': 0x5 1x10}
TapswarmVersionsDiffer:
  at: 130
  fires: {'tapswarm_build_info{version="1"}': 1x130, 'tapswarm_build_info{version="2"}': 1x130}
  summary: An upgrade has not finished.
  quiet:
    - {'tapswarm_build_info{version="1"}': 1x60, 'tapswarm_build_info{version="2"}': 1x130}
    - {'tapswarm_build_info{version="1",role="a"}': 1x130, 'tapswarm_build_info{version="1",role="b"}': 1x130}
TapswarmHeartbeatsSlow:
  at: 20
  fires:
    'tapswarm_heartbeat_seconds_bucket{le="1"}': 0+90x20
    'tapswarm_heartbeat_seconds_bucket{le="2.5"}': 0+100x20
    'tapswarm_heartbeat_seconds_bucket{le="+Inf"}': 0+100x20
  summary: Coordinators take over a second to serve heartbeats.
  quiet:
    - 'tapswarm_heartbeat_seconds_bucket{le="1"}': 0+995x20
      'tapswarm_heartbeat_seconds_bucket{le="2.5"}': 0+1000x20
      'tapswarm_heartbeat_seconds_bucket{le="+Inf"}': 0+1000x20
TapswarmQueueStalled:
  at: 25
  fires: {'tapswarm_queue_longest_wait_seconds{}': 0+60x25}
  summary: A campaign has waited 25m 0s for phones.
  quiet:
    - {'tapswarm_queue_longest_wait_seconds{pod="a"}': 600x25, 'tapswarm_queue_longest_wait_seconds{pod="b"}': 600x25}
TapswarmCampaignsFailing:
  at: 60
  fires:
    'tapswarm_campaigns_ended_total{ending="failed"}': 0x30 1 2 3x30
    'tapswarm_campaigns_ended_total{ending="completed"}': 0x30 2x30
  summary: Over a quarter of campaigns cannot do their work.
  quiet:
    - {'tapswarm_campaigns_ended_total{ending="failed"}': 0x30 1 2x30}
    - 'tapswarm_campaigns_ended_total{ending="failed"}': 0x30 1 2 3x30
      'tapswarm_campaigns_ended_total{ending="completed"}': 0+1x60
TapswarmReportsFailing:
  at: 20
  fires: {'tapswarm_reports_total{outcome="failed"}': 0+1x20}
  summary: Reports keep failing to build.
  quiet:
    - {'tapswarm_reports_total{outcome="failed"}': 0 0 1x20, 'tapswarm_reports_total{outcome="built"}': 0+1x20}
TapswarmExpiryFailing:
  at: 70
  fires: {'tapswarm_expiries_total{outcome="failed"}': 0+1x70}
  summary: Expired campaigns cannot be deleted.
  quiet:
    - {'tapswarm_expiries_total{outcome="failed"}': 0 0 1x70, 'tapswarm_expiries_total{outcome="deleted"}': 0+1x70}
TapswarmCallsRefused:
  at: 20
  fires: {'tapswarm_refusals_total{limit="rate"}': 0+1x20}
  summary: A coordinator is at its limit on rate.
  labels: {limit: rate}
  quiet:
    - {'tapswarm_refusals_total{limit="rate"}': 0 0 500x20}
TapswarmHostsOffline:
  at: 30
  fires: {'tapswarm_hosts{state="offline"}': 2x10 3x20}
  summary: More hosts are offline than a few hours ago.
  quiet:
    - {'tapswarm_hosts{state="offline"}': 2x30, 'tapswarm_hosts{state="online"}': 1+1x30}
    - {'tapswarm_hosts{state="offline"}': 0x10 1x3 0x20}
TapswarmPhonesQuarantined:
  at: 35
  fires:
    'tapswarm_phones{state="quarantined"}': 30x35
    'tapswarm_phones{state="leased",pod="a"}': 70x35
    'tapswarm_phones{state="leased",pod="b"}': 70x35
    'tapswarm_phones{state="offline"}': 900x35
  summary: 30% of the phones are in quarantine.
  quiet:
    - {'tapswarm_phones{state="quarantined"}': 10x35, 'tapswarm_phones{state="idle"}': 90x35}
    - {'tapswarm_phones{state="quarantined"}': 0x35, 'tapswarm_phones{state="idle"}': 0x35}
TapswarmLeasesLapsing:
  at: 45
  fires: {'tapswarm_leases_lapsed_total{}': 0+1x45}
  summary: Hosts keep losing their leases.
  quiet:
    - {'tapswarm_leases_lapsed_total{}': 0 0 100x45}
TapswarmHeartbeatsFailing:
  at: 20
  fires:
    'tapswarm_heartbeats_total{outcome="failed",node="n",pod="a"}': 0+10x20
    'tapswarm_heartbeats_total{outcome="answered",node="n",pod="a"}': 0+20x20
    'tapswarm_heartbeats_total{outcome="answered",node="m",pod="b"}': 0+60x20
  labels: {node: "n", pod: a}
  summary: The host on n often gets no answer from a coordinator.
  quiet:
    - {'tapswarm_heartbeats_total{outcome="failed"}': 0+1x20, 'tapswarm_heartbeats_total{outcome="answered"}': 0+59x20}
TapswarmSpoolFilling:
  at: 10
  fires: {'tapswarm_spool_bytes{node="n",pod="a"}': 60x10, 'tapswarm_spool_limit_bytes{node="n",pod="a"}': 100x10}
  labels: {node: "n", pod: a}
  summary: The spool on n is 60% full.
  quiet:
    - {'tapswarm_spool_bytes{}': 90 90 40x10, 'tapswarm_spool_limit_bytes{}': 100x10}
TapswarmNoInferenceWorker:
  at: 15
  fires: {'up{component="inference"}': 1 1 stale, 'up{component="host"}': 1x15}
  summary: No inference worker is running.
  quiet:
    - {'up{component="inference"}': 1 0 0 1x15}
TapswarmModelDeadlinesMissed:
  at: 20
  fires: {'tapswarm_model_missed_deadlines_total{}': 0+10x20, 'tapswarm_model_questions_total{}': 0+100x20}
  summary: 10% of requests to the model get no answer in time.
  quiet:
    - {'tapswarm_model_missed_deadlines_total{}': 0+1x20, 'tapswarm_model_questions_total{}': 0+100x20}
    - {'tapswarm_model_missed_deadlines_total{}': 9x20, 'tapswarm_model_questions_total{}': 9x20}
TapswarmInferenceLagging:
  at: 20
  fires: {'tapswarm_inference_consumer_lag{pod="a"}': 100x20, 'tapswarm_inference_consumer_lag{pod="b"}': 0x20}
  labels: {pod: a}
  summary: Requests are piling up for a.
  quiet:
    - {'tapswarm_inference_consumer_lag{pod="a"}': 0 900 30x20}
TapswarmInferenceErrors:
  at: 20
  fires:
    'tapswarm_inference_requests_total{outcome="refused"}': 0+5x20
    'tapswarm_inference_requests_total{outcome="answered"}': 0+95x20
  summary: Workers cannot answer 5% of requests.
  quiet:
    - 'tapswarm_inference_requests_total{outcome="refused"}': 0x20
      'tapswarm_inference_requests_total{outcome="expired"}': 0+50x20
