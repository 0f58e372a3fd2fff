# Wells in the field, and their valves. The pipeline is written in the order in which one thinks of it: pair, then
# filter. `penstock plan deploy/examples/remote-wells` shows what the optimiser makes of that.
#
# With `site: north-field` on a stream, the steps that reduce it run on nodes labelled `penstock.dev/site=north-field`.
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: well-heads}
spec:
  key: [well]
  fields:
    - {name: well, type: string}
    - {name: time, type: timestamp}
    - {name: pressure, type: float, unit: bar}
    - {name: firmware, type: string}
  grounding: {protocol: kafka, format: json, topic: field.well-heads}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: well-valves}
spec:
  key: [well]
  fields:
    - {name: well, type: string}
    - {name: time, type: timestamp}
    - {name: action, type: string, oneOf: [open, close]}
  grounding: {protocol: kafka, format: json, topic: field.well-valves}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: pressure-surges}
spec:
  description: Reports high pressure at a well around the time at which its valve closes.
  tasks: 2
  steps:
    - {name: heads, stream: well-heads}
    - {name: valves, stream: well-valves}
    - {name: pairs, element: join, from: [heads, valves], with: {within: 30s}}
    - name: surges
      element: filter
      with: {condition: 'left.pressure > quantity("2000 psi") && right.action == "close"'}
    - {name: brief, element: project, with: {fields: [left.well, left.time, left.pressure]}}
    - {name: alerts, element: kafka-publisher, with: {topic: field.surges}}
