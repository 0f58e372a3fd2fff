apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: grid}
spec:
  title: Grid
  description: >-
    Names the cell of a square grid in which a position lies. The grid runs east and south from its origin.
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
    - name: origin
      description: The centre of cell 1.1, as an instance with geo:lat and geo:long.
      instanceOf: rdfs:Resource
      members:
        - {name: latitude, property: "geo:lat", type: float, unit: deg, min: -90, max: 90}
        - {name: longitude, property: "geo:long", type: float, unit: deg, min: -180, max: 180}
    - {name: cellWidth, type: quantity, units: [deg, m], positive: true, description: "An angle, or a length at the origin."}
    - {name: cellHeight, type: quantity, units: [deg, m], positive: true, description: "An angle, or a length."}
    - {name: cells, type: integer, min: 1, max: 1000000000, description: The number of cells along each side.}
    - {name: as, type: string, default: cell, description: The name of the new field.}
  outputs:
    - name: out
      description: The events inside the grid, with their cell as EAST.SOUTH.
      strategy: append
      emits: atMostOne
      fields: [{name: "{as}", type: string}]
    - {name: rejected, strategy: keep, emits: atMostOne, description: "The events outside, and those without a position."}
  optimiser: {deterministic: true, independent: events}
  groundings: {protocols: [kafka], formats: [any]}
