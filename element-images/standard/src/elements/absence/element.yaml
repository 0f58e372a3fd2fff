apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: absence}
spec:
  title: Absence
  description: >-
    Passes each event of the first input that no event of the second follows in time.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: first, description: The events that start a wait.}
    - {name: second, description: The events that end it.}
  parameters:
    - {name: within, type: duration, positive: true, description: How long after a `first` its `second` may come.}
    - {name: key, type: key, optional: true, description: "The fields that must agree; the streams' key unless stated."}
  state: {groupBy: key, alarms: true}
  outputs:
    - {name: out, strategy: keep, input: first, emits: atMostOne, description: "Each such `first`, when its wait ends."}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
