apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: bridge}
spec:
  title: Bridge
  description: >-
    Passes events on from one protocol, format or broker to another. The planner inserts this step between neighbours
    that have none in common.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: in}
  outputs:
    - {name: out, strategy: keep, emits: one, description: "Each event, unchanged."}
  optimiser: {deterministic: true, independent: events}
  groundings: {protocols: [any], formats: [any]}
