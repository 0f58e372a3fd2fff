apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: filter}
spec:
  title: Filter
  description: >-
    Keeps the events that meet a condition in CEL. Unlike a step's `where`, it offers the others on a port of their own.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: in}
  parameters:
    - {name: condition, type: expression, gives: boolean, description: What an event must meet.}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The events that meet the condition.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The events for which it is false or null.}
  optimiser:
    deterministic: true
    independent: events
    reduces: true
    selects: {condition: condition}
  groundings: {protocols: [kafka], formats: [any]}
