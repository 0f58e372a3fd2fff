# For `promtool test rules`. Each test has a sample a minute, and lists every alert that fires at its `eval_time`s.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
  - name: all is well
    interval: 1m
    input_series:
      - {series: 'penstock_operator_leader{pod="a"}', values: 1x60}
      - {series: 'penstock_operator_kafka_up{pod="a"}', values: 1x60}
      - {series: 'penstock_operator_leader{pod="standby"}', values: 0x60}
      - {series: 'penstock_operator_kafka_up{pod="standby"}', values: 0x60}
      - {series: 'penstock_operator_ready{name="paused", reason="Suspended"}', values: 0x60}
      - {series: 'penstock_operator_ready{kind="Pipeline", name="fine", reason="Running"}', values: 1x60}
      - {series: 'penstock_operator_healthy{kind="Pipeline", name="fine", reason="Healthy"}', values: 1x60}
      - {series: 'penstock_dead_letters_total{step="long-ago"}', values: 3x60}
      - {series: 'penstock_step_state_bytes{step="count"}', values: 80x60}
      - {series: 'penstock_step_state_limit_bytes{step="count"}', values: 100x60}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 30m, exp_samples: []}

  - name: Kafka is lost, and then the leader
    interval: 1m
    input_series:
      - {series: 'penstock_operator_leader{pod="a"}', values: 1x9 0x20}
      - {series: 'penstock_operator_kafka_up{pod="a"}', values: 1x4 0x25}
    promql_expr_test:
      - {expr: &firing 'count by (alertname, name, step) (ALERTS{alertstate="firing"})', eval_time: 6m, exp_samples: []}
      - {expr: *firing, eval_time: 8m, exp_samples: [{labels: '{alertname="PenstockKafkaUnreachable"}', value: 1}]}
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - {expr: *firing, eval_time: 16m, exp_samples: [{labels: '{alertname="PenstockOperatorDown"}', value: 1}]}

  - name: each kind of trouble, after its own wait
    interval: 1m
    input_series:
      - {series: penstock_operator_leader, values: 1x30}
      - {series: 'penstock_operator_ready{name="edited", reason="StateChange"}', values: 0x30}
      - {series: 'penstock_operator_ready{kind="Pipeline", name="unheard", reason="Running"}', values: 1x30}
      - {series: 'penstock_operator_healthy{name="dead", reason="Silent"}', values: 0x30}
      - {series: 'penstock_operator_healthy{name="fleet", reason="SilentMembers"}', values: 0x30}
      - {series: 'penstock_operator_healthy{name="drifting", reason="SchemaDrift"}', values: 0x30}
      - {series: 'penstock_operator_healthy{name="slow", reason="LagGrowing"}', values: 0x30}
      - {series: 'penstock_step_state_bytes{step="count", task="0"}', values: 81x30}
      - {series: 'penstock_step_state_limit_bytes{step="count", task="0"}', values: 100x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - &dead {labels: '{alertname="PenstockSilent", name="dead"}', value: 1}
          - &fleet {labels: '{alertname="PenstockSilent", name="fleet"}', value: 1}
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - *dead
          - *fleet
          - {labels: '{alertname="PenstockNotReady", name="edited"}', value: 1}
          - {labels: '{alertname="PenstockHealthUnknown", name="unheard"}', value: 1}
          - {labels: '{alertname="PenstockNotAsDeclared", name="drifting"}', value: 1}
          - {labels: '{alertname="PenstockFallingBehind", name="slow"}', value: 1}
          - {labels: '{alertname="PenstockStateNearLimit", step="count"}', value: 1}

  - name: a reason that keeps changing
    interval: 1m
    input_series:
      - series: 'penstock_operator_healthy{kind="Pipeline", namespace="plant", name="pump", reason="StageStuck"}'
        values: 0 stale 0 stale
      - series: 'penstock_operator_healthy{kind="Pipeline", namespace="plant", name="pump", reason="StageCrashing"}'
        values: _ 0 stale 0
    alert_rule_test:
      - alertname: PenstockStopped
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, kind: Pipeline, namespace: plant, name: pump}
            exp_annotations:
              summary: Events do not get through Pipeline plant/pump.
              runbook_url: docs/runbook.md#penstockstopped

  - name: a server that stays away, and one that restarts
    interval: 1m
    input_series:
      - series: 'penstock_operator_healthy{kind="EventStream", namespace="plant", name="gone", reason="ServerUnavailable"}'
        values: 0x6
      - series: 'penstock_operator_healthy{kind="Pipeline", namespace="plant", name="back", reason="ServerUnavailable"}'
        values: _x4 0x2
    alert_rule_test:
      - alertname: PenstockServerUnavailable
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, kind: EventStream, namespace: plant, name: gone}
            exp_annotations:
              summary: EventStream plant/gone waits for a server.
              runbook_url: docs/runbook.md#penstockserverunavailable

  - name: one dead letter, even a counter's first
    interval: 1m
    input_series:
      - {series: penstock_operator_leader, values: 1x60}
      - {series: 'penstock_dead_letters_total{step="first"}', values: _x20 1x40}
      - {series: 'penstock_dead_letters_total{step="another"}', values: 3x19 4x40}
    promql_expr_test:
      - expr: *firing
        eval_time: 22m
        exp_samples:
          - {labels: '{alertname="PenstockDeadLetters", step="first"}', value: 1}
          - {labels: '{alertname="PenstockDeadLetters", step="another"}', value: 1}
      - {expr: *firing, eval_time: 40m, exp_samples: []}
