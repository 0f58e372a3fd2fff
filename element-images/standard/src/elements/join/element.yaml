apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: join}
spec:
  title: Windowed join
  description: >-
    Pairs each event of one input with every event of the other that is close to it in time and has the same key.
  category: combine
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: left, description: One stream.}
    - {name: right, description: The other.}
  parameters:
    - {name: within, type: duration, description: "How far apart the two may be, in either order."}
    - {name: key, type: key, optional: true, description: "The fields that must agree; the streams' key unless stated."}
  state: {groupBy: key}
  outputs:
    - {name: out, strategy: keep, description: "Each pair, as `left` and `right`, at the time of the later."}
  optimiser: {deterministic: true, independent: events}
  groundings: {protocols: [kafka], formats: [any]}
