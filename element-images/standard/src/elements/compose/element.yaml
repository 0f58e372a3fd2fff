apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: compose}
spec:
  title: Compose
  description: >-
    Pairs each event of either input with the latest event of the other.
  category: combine
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: left, description: One stream.}
    - {name: right, description: The other.}
  parameters:
    - {name: key, type: key, optional: true, description: "The fields that must agree; the streams' key unless stated."}
    - {name: within, type: duration, optional: true, description: How much older the other event may be.}
  state: {groupBy: key}
  outputs:
    - {name: out, strategy: keep, description: "Each pair, as `left` and `right`."}
  optimiser: {deterministic: true}
  groundings: {protocols: [kafka], formats: [any]}
