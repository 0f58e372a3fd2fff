apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: increase}
spec:
  title: Increase
  description: >-
    Passes each event whose value has risen, or fallen, by a given amount within a sliding window. The rounding of
    decimals is allowed for, so 20.3 is 0.2 above 20.1; a value that stays at zero has not risen by any share.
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
    - name: by
      description: "The least change: a difference, or a share of the earlier value's magnitude such as `20 %`."
      type: float
      unitOf: field
      difference: true
      relative: true
      min: 0
      keepsState: true
    - {name: window, type: window, positive: true, description: "How far back it looks: a duration, or `10 events`."}
    - {name: direction, oneOf: [up, down], default: up, description: Whether it looks for a rise or a fall.}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: Each event that is that far above the lowest, or below the highest, earlier value in its window.
      strategy: keep
      emits: atMostOne
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
