apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: observe}
spec:
  title: Observe
  description: >-
    Reports a value that stays outside its limits for some time, even if the sensor then says no more. A null neither
    starts nor ends such a run.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: number, description: The number to watch.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: min, type: float, unitOf: field, optional: true, keepsState: true, description: The lowest value that is fine.}
    - {name: max, type: float, unitOf: field, optional: true, keepsState: true, description: The highest that is fine.}
    - {name: for, type: duration, description: How long the value must stay outside.}
    - name: pauseIf
      description: An event that meets this ends a run, whatever its value.
      type: expression
      gives: boolean
      optional: true
      keepsState: true
    - name: noticeIf
      description: An event that meets this is no reading, and counts only for `pauseIf`. Contexts use it.
      type: expression
      gives: boolean
      optional: true
      keepsState: true
  rules:
    - {atLeastOne: [min, max]}
    - {ordered: [min, max]}
  state: {groupBy: groupBy, alarms: true}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: "Once for each run that lasts so long: its latest event."}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
