# Prometheus rules for processes scraped as the job "fanline". docs/operating/runbook.md has an entry for each alert.
groups:
  - name: fanline
    rules:
      - alert: FanlineProcessDown
        expr: up{job="fanline"} == 0
        for: 2m
        labels: { severity: warning }
        annotations: { summary: '{{ $labels.instance }} does not answer' }

      # Only a worker that reaches Postgres reports the backlog.
      - alert: FanlineNoWorker
        expr: absent(fanline_outbox_events)
        for: 2m
        labels: { severity: critical }
        annotations: { summary: No worker reaches Postgres }

      # Every worker reports the same outbox, so these take the maximum and not the sum.
      - alert: FanlineLaneLate
        expr: max by (lane) (fanline_outbox_late) == 1
        for: 5m
        labels: { severity: critical }
        annotations: { summary: 'The {{ $labels.lane }} lane is past its deadline' }

      - alert: FanlineEventsFailing
        expr: max by (lane) (fanline_outbox_failing) > 0
        for: 10m
        labels: { severity: warning }
        annotations: { summary: 'Events keep failing in the {{ $labels.lane }} lane' }

      - alert: FanlineRequestsFailing
        expr: >
          sum(rate(fanline_errors_total{code=~"UNAVAILABLE|INTERNAL_SERVER_ERROR"}[5m]))
          / sum(rate(fanline_request_seconds_count[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations: { summary: Over 1 server error in 100 requests }

      - alert: FanlineFeedSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(fanline_request_seconds_bucket{field="feed"}[5m]))) > 0.2
        for: 10m
        labels: { severity: warning }
        annotations: { summary: Feed p95 is over 200 ms }

      - alert: FanlineRedisUnreachable
        expr: >
          sum(rate(fanline_feed_reads_total{source="redis-down"}[5m]))
          / sum(rate(fanline_feed_reads_total[5m])) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations: { summary: Postgres serves feeds in place of Redis }

      - alert: FanlineRankerFailing
        expr: sum(rate(fanline_ranker_failures_total[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations: { summary: The ranker fails and is passed over }

      - alert: FanlineCheckFailing
        expr: >
          sum(rate(fanline_checks_total{result=~"failed|busy"}[5m]))
          / sum(rate(fanline_checks_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations: { summary: Over 1 write in 100 gets no verdict from the check }

      - alert: FanlineWebhooksLate
        expr: max by (receiver) (fanline_webhook_lag_seconds) > 900
        for: 5m
        labels: { severity: warning }
        annotations: { summary: 'Events wait for receiver {{ $labels.receiver }}' }

      - alert: FanlineWebhooksLost
        expr: sum by (receiver) (increase(fanline_webhook_expired_total[1h])) > 0
        labels: { severity: critical }
        annotations: { summary: 'Events expired before receiver {{ $labels.receiver }} accepted them' }

      # A series starts with its first difference, which increase() alone would miss.
      - alert: FanlineAuditDifference
        expr: >
          sum by (kind) (increase(fanline_audit_differences_total[1h]) > 0
          or (fanline_audit_differences_total unless fanline_audit_differences_total offset 1h))
        labels: { severity: warning }
        annotations: { summary: 'The audit mended a {{ $labels.kind }} difference' }
