# A fleet whose topic is already partitioned by device: every reading goes on with its device's last 30 seconds.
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
  grounding: {protocol: kafka, format: json, topic: $INPUT, partitionedByKey: true}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: sliding}
spec:
  tasks: 2
  commitInterval: 100ms
  steps:
    - {name: readings, stream: fleet}
    - {name: smooth, element: moving-aggregate, with: {fields: [value], functions: [avg, max], window: 30s}}
    - {name: results, element: kafka-publisher, with: {topic: $OUTPUT}}
