# Road sensors become traffic events for each section, and these become congestion. An accident that congestion
# follows on the same section, with no other problem between, is named as its cause.
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: road-sensors}
spec:
  title: Speeds from induction loops
  eventType: road:Reading # `penstock schema . --stream road-sensors --fields` prints the fields that this gives it
  grounding: {topic: traffic.sensors}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: road-reports}
spec:
  title: Reports from emergency posts
  eventType: road:Report
  fields:
    - {name: time, type: timestamp}
    - {name: id, type: string}
    - {name: post, type: string}
    - {name: kind, type: string, means: "rdf:type", description: "A class, such as Collision or Roadworks."}
  grounding: {topic: traffic.reports}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: traffic}
spec:
  steps:
    - {name: readings, stream: road-sensors}
    - {name: plausible, element: validate}
    - name: located
      element: lookup
      with: {field: sensor, by: "dc:identifier", add: [{name: section, property: "road:section", type: string}]}
    - name: per-section
      element: window-aggregate
      with: {fields: [speed], functions: [avg], window: 1m, groupBy: [section]}
    - {name: traffic, element: classify, with: {classes: ["road:TrafficEvent"]}}

    - {name: reported, stream: road-reports}
    - name: reports
      element: lookup
      with: {field: post, by: "dc:identifier", add: [{name: section, property: "road:section", type: string}]}

    - name: caused
      element: pattern
      from: [reports, traffic]
      with:
        match:
          sequence:
            - {event: reports, is: "road:Accident", as: accident}
            - {not: {event: reports, is: "road:Problem"}}
            - {not: {event: traffic, is: "road:Congestion"}}
            - {event: traffic, is: "road:Congestion", as: congestion}
        within: 30m
        key: [section]
        eventType: road:ExplainedCongestion
        fields:
          - {name: since, expression: congestion.windowStart}
          - {name: speed, expression: congestion.speed_avg}
          - {name: cause, expression: accident.id}
    - {name: causes, element: kafka-publisher, with: {topic: traffic.causes}}
    - {name: faults, element: kafka-publisher, from: [plausible.invalid], with: {topic: traffic.sensor-faults}}
