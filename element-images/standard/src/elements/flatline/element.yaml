apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: flatline}
spec:
  title: Flat line
  description: >-
    Reports a sensor that goes on sending, but whose value has stopped moving. It takes events to show that, so a
    silent sensor is not reported. A null neither starts nor ends a flat stretch.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: scalar, description: The value to watch.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: for, type: duration, positive: true, keepsState: true, description: How long the value must stay the same.}
    - name: tolerance
      description: "For a number: how far it may stray from the stretch's first value, as a difference or a share."
      type: float
      unitOf: field
      difference: true
      relative: true
      min: 0
      optional: true
      keepsState: true
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: "Once for each flat stretch: the first event that shows it to have lasted so long."
      strategy: append
      emits: atMostOne
      fields: [{name: flatSince, type: timestamp, description: When the stretch began.}]
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
