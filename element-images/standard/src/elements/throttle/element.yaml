apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: throttle}
spec:
  title: Throttle
  description: >-
    Lets at most so many events through in any stretch of time, such as one alert in ten minutes for each machine.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: limit, type: integer, min: 1, max: 1000000, default: 1, keepsState: true, description: How many events may pass.}
    - {name: per, type: duration, positive: true, keepsState: true, description: The stretch of time.}
  state: {groupBy: groupBy}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The events within the limit.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The events beyond it.}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
