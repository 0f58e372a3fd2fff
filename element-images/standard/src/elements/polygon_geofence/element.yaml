apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: polygon-geofence}
spec:
  title: Polygon geofence
  description: >-
    Reports a position that crosses into or out of an area, which may have holes and several parts. Its edges are
    straight in longitude and latitude, and count as inside. A group's first position crosses nothing, and an event
    without a position is passed over.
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
    - name: areas
      description: Areas that are written out here.
      type: record
      many: true
      optional: true
      keepsState: true
      members:
        - {name: name, type: string, unique: true, description: What the area is called in the events.}
        - {name: shape, type: area, description: "A POLYGON or MULTIPOLYGON in WKT or GeoJSON, longitude first."}
    - name: places
      description: "Areas from the knowledge: an instance with GeoSPARQL's asWKT, a list of them, or {allOf: CLASS}."
      instanceOf: rdfs:Resource
      many: true
      optional: true
      keepsState: true
      members:
        - {name: shape, property: "http://www.opengis.net/ont/geosparql#asWKT", type: area}
    - {name: operation, oneOf: [enter, leave, both], default: enter, keepsState: true, description: Which crossings to report.}
  rules:
    - {atLeastOne: [areas, places]}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: The event that crosses, once for each area; first for those that it leaves.
      strategy: append
      fields:
        - {name: place, type: string, description: The area's name or its full IRI.}
        - {name: crossing, type: string, oneOf: [enter, leave], description: Which way it crossed.}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
