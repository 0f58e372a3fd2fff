# The pipeline began as the answer to a goal, and then got its filter and its topic:
#   penstock suggest . --goal 'speed in km/h, van:topSpeed, sink kafka-publisher'
# `penstock draw . -o vans.svg` draws it.
apiVersion: penstock.dev/v1alpha1
kind: KnowledgeGraph
metadata: {name: van-fleet}
spec:
  prefixes: {van: "https://example.org/vans#"}
  instances:
    - {id: van:light, type: van:Van, properties: {van:plate: KA-1, van:topSpeed: 120 km/h}}
    - {id: van:heavy, type: van:Van, properties: {van:plate: KA-2, van:topSpeed: 50 mph}}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: van-positions}
spec:
  eventType: van:Position
  key: [plate]
  fields:
    - {name: plate, type: string, means: van:plate}
    - {name: time, type: timestamp}
    - {name: lat, type: float, means: geo:lat, unit: deg}
    - {name: lon, type: float, means: geo:long, unit: deg}
  grounding: {protocol: kafka, format: json, topic: vans.positions}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: speeding-vans}
spec:
  title: Vans that drive too fast
  steps:
    - {name: positions, stream: van-positions}
    - {name: motion, label: Work out the speed, element: motion, with: {latitude: lat, longitude: lon}}
    - name: limit
      label: Add the van's limit
      element: lookup
      with: {field: plate, by: van:plate, add: [{name: topSpeed, property: van:topSpeed, type: float, unit: km/h}]}
    - {name: kmh, element: convert-unit, with: {field: speed, to: km/h}}
    - {name: fast, label: Too fast, element: filter, with: {condition: speed > topSpeed}}
    - {name: alerts, element: kafka-publisher, with: {topic: vans.speeding}}
