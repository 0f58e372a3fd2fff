apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: time-in-state}
spec:
  title: Time in state
  description: >-
    Says for each window of time how long something spent in each state. A state lasts until an event tells of
    another, so it suits devices that report only changes. Windows are aligned to the epoch; the time before a
    group's first event, and after a null, belongs to no state.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: scalar, description: The field that holds the state.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: window, type: duration, positive: true, description: The length of a window.}
    - name: holdWindows
      description: A state lasts into at most this many windows after that of its last event; then it is unknown.
      type: integer
      min: 0
      max: 10000
      default: 100
      keepsState: true
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: One event for each group, window and state, at the window's last instant.
      strategy: custom
      key: [groupBy]
      fields:
        - {copy: groupBy}
        - {name: windowStart, type: timestamp}
        - {name: windowEnd, type: timestamp}
        - {name: "{field}", like: field, optional: false}
        - {name: duration, type: float, unit: s, description: The time spent in the state.}
        - {name: share, type: float, unit: "%", description: That time as a share of the window.}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
