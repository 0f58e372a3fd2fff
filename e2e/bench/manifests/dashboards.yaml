# `marked` tells when the last event of a run has passed: it is in the dashboard's stage and transaction.
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: backlog}
spec:
  key: [pump]
  fields:
    - {name: pump, type: string}
    - {name: time, type: timestamp, encoding: epochSeconds}
    - {name: temperature, type: float, unit: Cel}
  grounding: {protocol: kafka, format: json, topic: backlog}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: backlog}
spec:
  tasks: 1
  steps:
    - {name: readings, stream: backlog}
    - {name: board, element: dashboard}
    - {name: marked, element: kafka-publisher, from: [readings], where: pump == "last", with: {topic: marks}}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: fast}
spec:
  key: [pump]
  fields:
    - {name: pump, type: string}
    - {name: time, type: timestamp}
    - {name: temperature, type: float, unit: Cel, range: {min: 60, max: 100}}
  quality: {frequency: 1250 Hz}
  adapter: {element: simulator, with: {members: 8}}
---
# A short history is soon full, so the chart has as many points as it ever gets.
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: fast}
spec:
  tasks: 1
  steps:
    - {name: readings, stream: fast}
    - {name: board, element: dashboard, with: {history: 20s}}
