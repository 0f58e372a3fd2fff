apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: time-between}
spec:
  title: Time between
  description: >-
    Adds the time from one timestamp of an event to another. It is negative if the end comes first, and null if either
    is null.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: start, type: timestamp, description: The earlier time.}
        - {name: end, type: timestamp, description: The later time.}
  parameters:
    - {name: unit, oneOf: [ns, us, ms, s, min, h, d], default: s, description: The unit of the new field.}
    - {name: as, type: string, default: elapsed, description: The name of the new field.}
  outputs:
    - name: out
      description: Each event, with that time.
      strategy: append
      emits: one
      fields: [{name: "{as}", type: float, unit: "{unit}", difference: true, optional: true}]
  optimiser: {deterministic: true, independent: events}
  groundings: {protocols: [kafka], formats: [any]}
