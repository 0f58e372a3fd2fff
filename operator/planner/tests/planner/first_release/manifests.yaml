apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: pumps, namespace: plant}
spec:
  key: [pump]
  fields:
    - {name: pump, type: string}
    - {name: time, type: timestamp}
    - {name: heat, type: float, unit: Cel, means: "so:value", range: {min: 0, max: 150}}
    - {name: position, type: object, fields: [{name: height, type: float, unit: m, difference: true}]}
    - {name: spectrum, type: list, items: {type: float}}
  quality: {frequency: 1 Hz}
  grounding: {topic: plant.pumps, partitionedByKey: true}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: visits, namespace: plant}
spec:
  key: [pump]
  fields: [{name: pump, type: string}, {name: time, type: timestamp}]
  grounding: {topic: plant.visits}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: p, namespace: plant}
spec:
  tasks: 2
  startFrom: latest
  steps:
    - {name: pumps, stream: pumps}
    - {name: smooth, element: moving-aggregate, with: {fields: heat, functions: avg, window: 30s}}
    - {name: hot, element: observe, with: {field: heat_avg, max: 176 °F, for: 1m}}
    - {name: visits, stream: visits}
    - {name: ignored, element: absence, from: [hot, visits], with: {within: 1h}}
    - {name: worst, element: top-k, with: {groupBy: pump, k: 3, window: 1d}}
    - {name: report, element: kafka-publisher, with: {topic: plant.worst}}
  exports: [{step: smooth, as: smoothed}]
