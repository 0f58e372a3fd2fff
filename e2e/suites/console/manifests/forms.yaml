apiVersion: penstock.dev/v1alpha1
kind: KnowledgeGraph
metadata: {name: plant}
spec:
  prefixes: {plant: "https://example.org/plant#"}
  turtle: |
    plant:limit rdfs:label "highest temperature" .
    plant:Gate rdfs:label "gate" .
  instances:
    - {id: plant:pump1, type: plant:Pump, label: Pump 1, properties: {plant:limit: 80 Cel, plant:weight: 40 kg}}
    - {id: plant:north, type: plant:Gate, label: North gate, properties: {geo:lat: 49.1, geo:long: 8.4}}
    - {id: plant:south, type: plant:Gate, label: South gate, properties: {geo:lat: 49.0}}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: pump}
spec:
  key: [pump]
  fields:
    - {name: pump, type: string}
    - {name: time, type: timestamp}
    - {name: oil, type: float, unit: Cel}
    - {name: water, type: float, unit: "[degF]"}
    - {name: pressure, type: float, unit: bar}
    - {name: lat, type: float, means: geo:lat, unit: deg, optional: true}
    - {name: lon, type: float, means: geo:long, unit: deg, optional: true}
  grounding: {protocol: kafka, format: json, topic: pump}
