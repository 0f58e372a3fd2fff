apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: in-place}
spec:
  title: In place
  description: >-
    Tells whether a position lies in any of some areas and circles. Edges are inside, and an event without a position is
    outside. The planner inserts this step for a context with a `place`.
  category: geo
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: latitude, type: float, means: "geo:lat", description: "The latitude, in degrees unless it has another unit."}
        - {name: longitude, type: float, means: "geo:long", description: The longitude.}
  parameters:
    - {name: area, type: area, optional: true, description: "A POLYGON or MULTIPOLYGON in WKT or GeoJSON, longitude first."}
    - name: places
      description: "Areas from the knowledge: an instance with GeoSPARQL's asWKT, a list of them, or {allOf: CLASS}."
      instanceOf: rdfs:Resource
      many: true
      optional: true
      members:
        - {name: shape, property: "http://www.opengis.net/ont/geosparql#asWKT", type: area}
    - name: center
      description: "Circles around what the knowledge has: an instance with geo:lat and geo:long, a list of them, or {allOf: CLASS}."
      instanceOf: rdfs:Resource
      many: true
      optional: true
      members:
        - {name: latitude, property: "geo:lat", type: float, unit: deg, min: -90, max: 90}
        - {name: longitude, property: "geo:long", type: float, unit: deg, min: -180, max: 180}
    - name: around
      description: Circles around points that are written out here.
      type: record
      many: true
      optional: true
      members:
        - {name: latitude, type: float, unit: deg, min: -90, max: 90, description: The point's latitude.}
        - {name: longitude, type: float, unit: deg, min: -180, max: 180, description: Its longitude.}
    - {name: radius, type: float, unit: m, positive: true, optional: true, description: The radius of each circle.}
    - {name: as, type: string, default: inside, description: The name of the new field on `marked`.}
  rules:
    - {atLeastOne: [area, places, center, around]}
    - {ifGiven: center, atLeastOne: [radius]}
    - {ifGiven: around, atLeastOne: [radius]}
    - {ifGiven: radius, atLeastOne: [center, around]}
    - {field: latitude, convertsTo: deg}
    - {field: longitude, convertsTo: deg}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The events inside.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The others.}
    - {name: marked, strategy: append, emits: one, description: "Each event, with the answer.", fields: [{name: "{as}", type: boolean}]}
  optimiser: {deterministic: true, independent: events, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
