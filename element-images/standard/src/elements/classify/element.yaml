apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: classify}
spec:
  title: Classify
  description: >-
    Gives each event its classes, by the definitions in the knowledge. A property of a definition is read from the
    field that means it. Later steps ask for a class with `isA("CLASS")`, and a pattern with `is`.
  category: enrich
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: fields, many: true, optional: true, description: The only fields whose values count; all unless stated.}
  parameters:
    - name: classes
      type: classes
      over: fields
      optional: true
      description: The classes to look for, with those below them; unless stated, all that these events can be told to have.
    - {name: as, type: string, default: types, description: The name of the new field.}
  outputs:
    - name: out
      description: Each event, with the full IRIs of its classes in alphabetical order.
      strategy: append
      emits: one
      fields: [{name: "{as}", like: classes, means: "rdf:type"}]
  groundings: {protocols: [kafka], formats: [any]}
  optimiser: {deterministic: true}
