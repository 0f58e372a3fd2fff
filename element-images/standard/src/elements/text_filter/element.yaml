apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: text-filter}
spec:
  title: Text filter
  description: >-
    Compares a text in each event with a given text or a regular expression.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: string, description: The text to compare.}
  parameters:
    - name: operator
      oneOf: [equals, contains, startsWith, endsWith, matches]
      description: How the field must compare with the value. Case matters.
    - {name: value, type: string, description: "The text, or for `matches` a regular expression."}
  rules:
    - {when: {operator: [matches]}, regex: value}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The events that meet the condition.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: "The others, and those whose value is null."}
  optimiser:
    deterministic: true
    independent: events
    reduces: true
    selects: {field: field, operator: operator, value: value}
  groundings: {protocols: [kafka], formats: [any]}
