apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: label}
spec:
  title: Label
  description: >-
    Adds the name of the range in which a number lies. A range reaches from the limit of the one before up to, but not
    including, its own. A null has the label null.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: number, description: The number to label.}
  parameters:
    - name: ranges
      description: The ranges, from the lowest up.
      type: record
      many: true
      members:
        - {name: below, type: float, unitOf: field, description: "Its limit: a quantity, or {field: NAME}."}
        - {name: label, type: string, description: Its name.}
    - {name: otherwise, type: string, description: The label from the last limit up.}
    - {name: as, type: string, default: label, description: The name of the new field.}
  rules:
    - {ordered: [ranges.below], strictly: true, help: list the ranges from the lowest limit to the highest}
  outputs:
    - name: out
      description: Each event, with its label.
      strategy: append
      emits: one
      fields: [{name: "{as}", like: field, keeps: [optional], type: string}]
  optimiser: {deterministic: true}
  groundings: {protocols: [kafka], formats: [any]}
