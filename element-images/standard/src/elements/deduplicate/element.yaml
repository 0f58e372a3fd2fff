apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: deduplicate}
spec:
  title: Deduplicate
  description: >-
    Drops an event if one with the same values in the chosen fields came shortly before it. Each repeat starts the
    wait anew.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: fields, many: true, description: The fields that make two events the same.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: within, type: duration, description: "How far apart two events may be and still count as one; `0s` for equal times."}
  state: {groupBy: groupBy}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The first of each kind.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The repeats.}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
