# Each alert has a section in docs/runbook.md. None is labelled with the reason: a resource that alternates between two
# reasons would start its wait anew each time, and never fire.
groups:
  - name: penstock-operator
    rules:
      - alert: PenstockOperatorDown
        expr: absent(penstock_operator_leader == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Penstock operator is leading, so edits wait and no failure is noticed.
      - alert: PenstockKafkaUnreachable
        expr: max(penstock_operator_kafka_up and penstock_operator_leader == 1) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The Penstock operator cannot reach Kafka.

  - name: penstock-pipelines
    rules:
      - alert: PenstockNotReady
        expr: max by (kind, namespace, name) (penstock_operator_ready{reason!="Suspended"}) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The spec of {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} is not in effect."
      - alert: PenstockHealthUnknown
        expr: >-
          max by (kind, namespace, name) (penstock_operator_ready{kind="Pipeline", reason="Running"})
          unless on (kind, namespace, name) penstock_operator_healthy
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The operator gets no metrics of Pipeline {{ $labels.namespace }}/{{ $labels.name }}."
      - alert: PenstockStopped
        expr: >-
          max by (kind, namespace, name)
          (penstock_operator_healthy{reason=~"StageStuck|StageCrashing|CannotStart|BrokerUnreachable|SinkUnreachable"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Events do not get through {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }}."
      - alert: PenstockServerUnavailable
        expr: max by (kind, namespace, name) (penstock_operator_healthy{reason="ServerUnavailable"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} waits for a server."
      - alert: PenstockSilent
        expr: max by (kind, namespace, name) (penstock_operator_healthy{reason=~"Silent|SilentMembers"}) == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A sensor of {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} is silent."
      - alert: PenstockNotAsDeclared
        expr: >-
          max by (kind, namespace, name)
          (penstock_operator_healthy{reason=~"RateOutOfRange|LatencyTooHigh|OutOfRange|SchemaDrift|BrokenPromise"}) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The events of {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} are not as declared."
      - alert: PenstockFallingBehind
        expr: max by (kind, namespace, name) (penstock_operator_healthy{reason="LagGrowing"}) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} reads slower than its events arrive."
      # From the pods' counters, since a single dead letter is an event that somebody has to look at.
      - alert: PenstockDeadLetters
        expr: >-
          sum by (namespace, pipeline, stream, step)
          (increase(penstock_dead_letters_total[15m]) > 0
          or penstock_dead_letters_total > 0 unless penstock_dead_letters_total offset 15m)
        labels: {severity: warning}
        annotations:
          summary: "Step {{ $labels.step }} of {{ $labels.namespace }}/{{ $labels.pipeline }}{{ $labels.stream }} set events aside."
      - alert: PenstockStateNearLimit
        expr: >-
          max by (namespace, pipeline, stream, step) (penstock_step_state_bytes / penstock_step_state_limit_bytes) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            Step {{ $labels.step }} of {{ $labels.namespace }}/{{ $labels.pipeline }}{{ $labels.stream }} has used
            {{ $value | humanizePercentage }} of its stateLimit.
