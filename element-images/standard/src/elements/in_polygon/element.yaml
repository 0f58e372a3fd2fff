apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: in-polygon}
spec:
  title: In polygon
  description: >-
    Names the area in which a position lies. An area may have holes and several parts. Its edges are straight in
    longitude and latitude, and count as inside.
  category: geo
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: latitude, type: float, means: "geo:lat", unit: deg, description: The latitude.}
        - {name: longitude, type: float, means: "geo:long", unit: deg, description: The longitude.}
  parameters:
    - name: areas
      description: Areas that are written out here.
      type: record
      many: true
      optional: true
      members:
        - {name: name, type: string, unique: true, description: What the area is called in the events.}
        - {name: shape, type: area, description: "A POLYGON or MULTIPOLYGON in WKT or GeoJSON, longitude first."}
    - name: places
      description: "Areas from the knowledge: an instance with GeoSPARQL's asWKT, a list of them, or {allOf: CLASS}."
      instanceOf: rdfs:Resource
      many: true
      optional: true
      members:
        - {name: shape, property: "http://www.opengis.net/ont/geosparql#asWKT", type: area}
    - name: match
      oneOf: [first, all]
      default: first
      description: Where areas overlap, whether an event comes out for the first of them, or once for each.
    - {name: as, type: string, default: place, description: The name of the new field.}
  rules:
    - {atLeastOne: [areas, places]}
  outputs:
    - name: out
      description: The events inside an area, with its name or its full IRI.
      strategy: append
      fields: [{name: "{as}", type: string}]
    - {name: rejected, strategy: keep, emits: atMostOne, description: "The events outside, and those without a position."}
  optimiser: {deterministic: true, independent: events}
  groundings: {protocols: [kafka], formats: [any]}
