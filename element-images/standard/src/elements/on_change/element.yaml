apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: on-change}
spec:
  title: On change
  description: >-
    Passes an event only if its value differs from the last one that was passed. With a deadband, a number must
    differ by more than that, so a slow drift shows and noise does not. A null never passes.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: scalar, description: The value to watch.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - name: deadband
      description: "For a number: the change that is too small to pass, as a difference or a share such as `2 %`."
      type: float
      unitOf: field
      difference: true
      relative: true
      min: 0
      optional: true
      keepsState: true
    - name: heartbeat
      description: An unchanged value passes too, once the last one that passed is this old.
      type: duration
      positive: true
      optional: true
      keepsState: true
  amountsTo: {changesOf: field, deadband: deadband, unless: [heartbeat]}
  state: {groupBy: groupBy}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: Each group's first event and each change.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The other events.}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
