apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: compute}
spec:
  title: Compute
  description: >-
    Adds fields that are worked out in CEL. Their types and units follow from the expressions: a length over a time is
    a speed. An event whose result cannot be worked out, as in a division by zero, is a dead letter.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: in}
  parameters:
    - name: fields
      description: The fields to add. Each sees the fields of the input, and not the other new ones.
      type: record
      many: true
      members:
        - {name: name, type: string, unique: true, description: The name of the new field.}
        - name: type
          oneOf: [boolean, integer, float, string, timestamp]
          optional: true
          description: The type that the result must have. An integer serves as a float.
        - name: unit
          type: unit
          optional: true
          description: The unit to which the result is converted. A result without a unit is taken to be in it.
        - {name: means, type: term, optional: true, description: What the new field means.}
        - {name: expression, type: expression, gives: "{fields.type}", unit: "{fields.unit}", description: Its value.}
  outputs:
    - name: out
      description: Each event, with the new fields.
      strategy: append
      emits: one
      fields: [{forEach: [fields], name: "{fields.name}", like: fields.expression, means: "{fields.means}"}]
  optimiser: {deterministic: true, independent: events}
  groundings: {protocols: [kafka], formats: [any]}
