apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: sequence}
spec:
  title: Sequence
  description: >-
    Pairs each event of the first input with the earliest event of the second that follows it in time. One second
    event may serve several first ones.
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
  state: {groupBy: key}
  outputs:
    - {name: out, strategy: keep, description: "Each pair, as `first` and `second`, at the time of the second."}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
