apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: pumps}
spec:
  key: [pump]
  fields:
    - {name: at, type: timestamp}
    - {name: pump, type: string}
    - {name: temperature, type: float, unit: Cel}
  grounding: {protocol: kafka, format: json, topic: plant.pumps}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: unsteady}
spec:
  steps:
    - {name: readings, stream: pumps}
    - {name: unsteady, element: "spread", with: {field: temperature, window: 1m, limit: 9 °F}}
    - {name: show, element: log}
