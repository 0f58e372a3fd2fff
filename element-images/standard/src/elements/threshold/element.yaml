apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: threshold}
spec:
  title: Threshold with hysteresis
  description: >-
    Raises an alarm when a value reaches one limit, and clears it only when the value is back at another, so that a
    value near the limit does not make it flap. A null changes nothing.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: number, description: The number to watch.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: direction, oneOf: [above, below], default: above, description: On which side of the limit the alarm is.}
    - {name: raiseAt, type: float, unitOf: field, keepsState: true, description: The value at which the alarm is raised.}
    - {name: clearAt, type: float, unitOf: field, keepsState: true, description: The value at which it is cleared.}
    - {name: as, type: string, default: alarm, keepsState: true, description: The name of the new field.}
  rules:
    - {when: {direction: [above]}, ordered: [clearAt, raiseAt], strictly: true, help: "for a low alarm, set `direction: below`"}
    - {when: {direction: [below]}, ordered: [raiseAt, clearAt], strictly: true, help: "for a high alarm, set `direction: above`"}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: Each event that raises or clears the alarm.
      strategy: append
      emits: atMostOne
      fields: [{name: "{as}", type: boolean, description: True if the event raises the alarm.}]
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
