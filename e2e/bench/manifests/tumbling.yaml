# A fleet that arrives on one partition, and is shared out by device to be summed up every 10 seconds.
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: fleet}
spec:
  key: [device]
  fields:
    - {name: device, type: string}
    - {name: time, type: timestamp, encoding: epochMillis}
    - {name: value, type: float}
  time: {idleAfter: never}
  grounding: {protocol: kafka, format: json, topic: $INPUT}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: tumbling}
spec:
  tasks: 2
  commitInterval: 100ms
  steps:
    - {name: readings, stream: fleet}
    - {name: summary, element: window-aggregate, with: {fields: [value], functions: [count, avg, max], window: 10s}}
    - {name: results, element: kafka-publisher, with: {topic: $OUTPUT}}
