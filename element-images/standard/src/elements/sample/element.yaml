apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: sample}
spec:
  title: Sample
  description: >-
    Thins a stream out. It passes the first event in each interval of time, aligned to the epoch, or the first of
    every so many events.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: every, type: window, positive: true, description: "An interval such as `1m`, or a count such as `10 events`."}
  amountsTo: {sampling: every}
  state: {groupBy: groupBy}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The sample.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The other events.}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
