# Query 1 of the DEBS 2015 Grand Challenge: the ten routes on which most trips ended in the last 30 minutes.
apiVersion: penstock.dev/v1alpha1
kind: KnowledgeGraph
metadata: {name: new-york}
spec:
  prefixes: {nyc: "https://example.org/new-york#"}
  instances:
    - id: nyc:firstCell
      type: geo:Point
      properties: {geo:lat: 41.474937, geo:long: -74.913585}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: taxi-trips}
spec:
  fields:
    - {name: taxi, type: string}
    - {name: driver, type: string}
    - {name: pickupTime, type: timestamp}
    - {name: dropoffTime, type: timestamp}
    - {name: duration, type: integer, unit: s}
    - {name: distance, type: float, unit: "[mi_i]"}
    - {name: pickupLongitude, type: float, means: geo:long, unit: deg}
    - {name: pickupLatitude, type: float, means: geo:lat, unit: deg}
    - {name: dropoffLongitude, type: float, means: geo:long, unit: deg}
    - {name: dropoffLatitude, type: float, means: geo:lat, unit: deg}
    - {name: payment, type: string}
    - {name: fare, type: float}
    - {name: surcharge, type: float}
    - {name: tax, type: float}
    - {name: tip, type: float}
    - {name: tolls, type: float}
    - {name: total, type: float}
  time: {field: dropoffTime, maxDelay: 0s, idleAfter: never}
  grounding: {protocol: kafka, format: csv, topic: $INPUT}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: routes}
spec:
  tasks: 1
  commitInterval: 100ms
  steps:
    - {name: trips, stream: taxi-trips}
    - name: pickup
      element: grid
      with:
        latitude: pickupLatitude
        longitude: pickupLongitude
        as: pickupCell
        origin: nyc:firstCell
        cells: 300
        cellWidth: 0.005986 deg
        cellHeight: 0.004491556 deg
    - name: dropoff
      element: grid
      with:
        latitude: dropoffLatitude
        longitude: dropoffLongitude
        as: dropoffCell
        origin: nyc:firstCell
        cells: 300
        cellWidth: 0.005986 deg
        cellHeight: 0.004491556 deg
    - name: busiest
      element: top-k
      with: {groupBy: [pickupCell, dropoffCell], k: 10, window: 30m}
    - {name: board, element: kafka-publisher, with: {topic: $OUTPUT}}
