apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: convert-unit}
spec:
  title: Convert unit
  description: >-
    Converts a number to another unit. The planner inserts this step where an element needs a unit that a field can
    be converted to.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: number, description: The number to convert.}
  parameters:
    - {name: to, type: unit, unitOf: field, description: The new unit.}
  outputs:
    - name: out
      description: Each event, with the field as a float in the new unit.
      strategy: transform
      emits: one
      fields: [{replaces: field, like: field, type: float, unit: "{to}"}]
  optimiser: {deterministic: true, independent: events}
  groundings: {protocols: [kafka], formats: [any]}
