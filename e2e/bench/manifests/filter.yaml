# A fleet of sensors with ten fields a reading. Half are above the limit, and go on in Celsius with three fields.
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: sensors}
spec:
  key: [device]
  fields:
    - {name: device, type: string}
    - {name: time, type: timestamp, encoding: epochMillis}
    - {name: vibration, type: float}
    - {name: current, type: float, unit: A}
    - {name: pressure, type: float, unit: bar}
    - {name: temperature, type: float, unit: "[degF]"}
    - {name: voltage, type: float, unit: V}
    - {name: flow, type: float, unit: L/min}
    - {name: speed, type: integer, unit: rpm}
    - {name: running, type: boolean}
  time: {idleAfter: never}
  grounding: {protocol: kafka, format: json, topic: $INPUT, partitionedByKey: true}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: filter}
spec:
  tasks: 2
  commitInterval: 100ms
  steps:
    - {name: readings, stream: sensors}
    - {name: hot, element: numeric-filter, with: {field: temperature, operator: ">", value: 80 Cel}}
    - {name: metric, element: convert-unit, with: {field: temperature, to: Cel}}
    - {name: brief, element: project, with: {fields: [device, time, temperature]}}
    - {name: results, element: kafka-publisher, with: {topic: $OUTPUT}}
