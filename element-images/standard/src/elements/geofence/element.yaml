apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: geofence}
spec:
  title: Geofence
  description: >-
    Reports a position that crosses a circle around a known place. The rim is inside, and a group's first position
    crosses nothing.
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
    - name: center
      description: "An instance with geo:lat and geo:long, a list of them, or {allOf: CLASS}."
      many: true
      keepsState: true
      instanceOf: rdfs:Resource
      members:
        - {name: latitude, property: "geo:lat", type: float, unit: deg, min: -90, max: 90}
        - {name: longitude, property: "geo:long", type: float, unit: deg, min: -180, max: 180}
    - {name: radius, type: float, unit: m, positive: true, keepsState: true, description: The circle's radius.}
    - {name: operation, oneOf: [enter, leave], default: enter, keepsState: true, description: Which crossing to report.}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: The event that crosses, once for each place.
      strategy: append
      fields: [{name: place, type: string, description: The full IRI of the place.}]
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
