apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: validate}
spec:
  title: Validate
  description: >-
    Holds each event against the constraints in the knowledge: the restrictions on its classes, the ranges of its
    properties, and classes that exclude each other. An invalid event comes out with its violations in words.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: fields, many: true, optional: true, description: The only fields whose values count; all unless stated.}
  parameters:
    - name: class
      type: constraints
      over: fields
      optional: true
      description: The class that every event must be fit for; the input's event type unless stated.
    - {name: as, type: string, default: violations, description: The name of the field that holds the violations.}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The valid events.}
    - name: invalid
      description: The others, each with a sentence for every constraint that it violates.
      strategy: append
      emits: atMostOne
      fields: [{name: "{as}", like: class}]
  groundings: {protocols: [kafka], formats: [any]}
  optimiser: {deterministic: true}
