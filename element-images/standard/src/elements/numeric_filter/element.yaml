apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: numeric-filter}
spec:
  title: Numeric filter
  description: >-
    Compares a number in each event with a limit.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: number, description: The number to compare.}
  parameters:
    - {name: operator, oneOf: ["<", "<=", "==", "!=", ">=", ">"], description: How the field must compare with the value.}
    - {name: value, type: float, unitOf: field, description: "The limit: a quantity, or {field: NAME} for another field."}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The events that meet the condition.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: "The others, and those whose value is null."}
  optimiser:
    deterministic: true
    independent: events
    reduces: true
    selects: {field: field, operator: operator, value: value}
  groundings: {protocols: [kafka], formats: [any]}
