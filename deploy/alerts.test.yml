# Run with `promtool test rules deploy/alerts.test.yml`. Each alert is quiet at one time and fires at another.
rule_files: [alerts.yml]

tests:
  - interval: 1m
    input_series:
      - series: up{job="fanline",instance="a"}
        values: 1x20 0x20
      - series: up{job="other",instance="b"}
        values: 0x40
    alert_rule_test:
      - { alertname: FanlineProcessDown, eval_time: 20m }
      - alertname: FanlineProcessDown
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning, job: fanline, instance: a }
            exp_annotations: { summary: a does not answer }

  - interval: 1m
    input_series:
      - series: fanline_outbox_events{lane="graph"}
        values: 0x20 stale
    alert_rule_test:
      - { alertname: FanlineNoWorker, eval_time: 20m }
      - alertname: FanlineNoWorker
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: No worker reaches Postgres }

  - interval: 1m
    input_series:
      - series: fanline_outbox_late{lane="large",instance="a"}
        values: 0x18 1x22
      - series: fanline_outbox_late{lane="large",instance="b"}
        values: 0x18 1x22
    alert_rule_test:
      - { alertname: FanlineLaneLate, eval_time: 20m }
      - alertname: FanlineLaneLate
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: critical, lane: large }
            exp_annotations: { summary: The large lane is past its deadline }

  - interval: 1m
    input_series:
      - series: fanline_outbox_failing{lane="posts"}
        values: 0x15 3x25
    alert_rule_test:
      - { alertname: FanlineEventsFailing, eval_time: 20m }
      - alertname: FanlineEventsFailing
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning, lane: posts }
            exp_annotations: { summary: Events keep failing in the posts lane }

  - interval: 1m
    input_series:
      - series: fanline_request_seconds_count{field="feed"}
        values: 0+1000x40
      - series: fanline_errors_total{code="FORBIDDEN"}
        values: 0+500x40
      - series: fanline_errors_total{code="UNAVAILABLE"}
        values: 0+5x20 100+20x20
    alert_rule_test:
      - { alertname: FanlineRequestsFailing, eval_time: 20m }
      - alertname: FanlineRequestsFailing
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: Over 1 server error in 100 requests }

  - interval: 1m
    input_series:
      - series: fanline_request_seconds_bucket{field="feed",le="0.2"}
        values: 0+99x20 1980+90x20
      - series: fanline_request_seconds_bucket{field="feed",le="0.5"}
        values: 0+100x41
      - series: fanline_request_seconds_bucket{field="feed",le="+Inf"}
        values: 0+100x41
    alert_rule_test:
      - { alertname: FanlineFeedSlow, eval_time: 20m }
      - alertname: FanlineFeedSlow
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: Feed p95 is over 200 ms }

  - interval: 1m
    input_series:
      - series: fanline_feed_reads_total{source="timeline"}
        values: 0+100x40
      - series: fanline_feed_reads_total{source="redis-down"}
        values: 0+1x20 20+30x20
    alert_rule_test:
      - { alertname: FanlineRedisUnreachable, eval_time: 20m }
      - alertname: FanlineRedisUnreachable
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: Postgres serves feeds in place of Redis }

  - interval: 1m
    input_series:
      - series: fanline_ranker_failures_total
        values: 0x20 0+2x20
    alert_rule_test:
      - { alertname: FanlineRankerFailing, eval_time: 20m }
      - alertname: FanlineRankerFailing
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: The ranker fails and is passed over }

  - interval: 1m
    input_series:
      - series: fanline_checks_total{result="allow"}
        values: 0+900x40
      - series: fanline_checks_total{result="refuse"}
        values: 0+100x40
      - series: fanline_checks_total{result="failed"}
        values: 0+7x40
      - series: fanline_checks_total{result="busy"}
        values: 0x20 0+7x20
    alert_rule_test:
      - { alertname: FanlineCheckFailing, eval_time: 20m }
      - alertname: FanlineCheckFailing
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: Over 1 write in 100 gets no verdict from the check }

  - interval: 1m
    input_series:
      - series: fanline_webhook_lag_seconds{receiver="1 https://app.example"}
        values: 0+60x40
      - series: fanline_webhook_expired_total{receiver="1 https://app.example"}
        values: 0x30 12x10
    alert_rule_test:
      - { alertname: FanlineWebhooksLate, eval_time: 15m }
      - alertname: FanlineWebhooksLate
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: warning, receiver: '1 https://app.example' }
            exp_annotations: { summary: 'Events wait for receiver 1 https://app.example' }
      - { alertname: FanlineWebhooksLost, eval_time: 25m }
      - alertname: FanlineWebhooksLost
        eval_time: 35m
        exp_alerts:
          - exp_labels: { severity: critical, receiver: '1 https://app.example' }
            exp_annotations: { summary: 'Events expired before receiver 1 https://app.example accepted them' }

  - interval: 1m
    input_series:
      - series: fanline_audit_differences_total{kind="timeline"}
        values: _x10 1x100
    alert_rule_test:
      - { alertname: FanlineAuditDifference, eval_time: 90m }
      - alertname: FanlineAuditDifference
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, kind: timeline }
            exp_annotations: { summary: The audit mended a timeline difference }
