# Two streams of one fleet: each command is paired with its device's next reply, if that comes within half a second.
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: commands}
spec:
  key: [device]
  fields:
    - {name: device, type: string}
    - {name: time, type: timestamp, encoding: epochMillis}
    - {name: value, type: float}
  time: {idleAfter: never}
  grounding: {protocol: kafka, format: json, topic: $INPUT.first, partitionedByKey: true}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: replies}
spec:
  key: [device]
  fields:
    - {name: device, type: string}
    - {name: time, type: timestamp, encoding: epochMillis}
    - {name: value, type: float}
  time: {idleAfter: never}
  grounding: {protocol: kafka, format: json, topic: $INPUT.second, partitionedByKey: true}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: sequence}
spec:
  tasks: 2
  commitInterval: 100ms
  steps:
    - {name: commands, stream: commands}
    - {name: replies, stream: replies}
    - {name: answered, element: sequence, from: [commands, replies], with: {within: 500ms}}
    - {name: results, element: kafka-publisher, with: {topic: $OUTPUT}}
