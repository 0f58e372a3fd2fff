apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: motion}
spec:
  title: Distance and speed
  description: >-
    Adds how far, and how fast, something has moved since its last position, along the Earth's surface. A second
    position at the same instant has no speed, and is a dead letter.
  category: geo
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: latitude, type: float, means: "geo:lat", unit: deg, description: The latitude.}
        - {name: longitude, type: float, means: "geo:long", unit: deg, description: The longitude.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: distanceAs, type: string, default: distance, keepsState: true, description: The name of the distance.}
    - {name: speedAs, type: string, default: speed, keepsState: true, description: The name of the speed.}
    - {name: within, type: duration, positive: true, optional: true, keepsState: true, description: A last position that is older than this does not count.}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: Each event. Both fields are null for a group's first position, and where the position is.
      strategy: append
      emits: one
      fields:
        - {name: "{distanceAs}", type: float, unit: m, optional: true}
        - {name: "{speedAs}", type: float, unit: m/s, optional: true}
  optimiser: {deterministic: true}
  groundings: {protocols: [kafka], formats: [any]}
