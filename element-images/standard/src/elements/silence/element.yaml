apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: silence}
spec:
  title: Silence
  description: >-
    Reports each member of a fleet that goes silent, and again when it comes back. A member is known from its first
    event. On a cluster, no silence is reported before the stream's `time.idleAfter` has passed; at the end of a file,
    every member goes silent.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a member; the stream's key unless stated."}
  parameters:
    - {name: after, type: duration, positive: true, keepsState: true, description: How long a member may go without an event.}
    - name: pauseIf
      description: A member is not watched while its latest event meets this, as when it says that it shuts down.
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
  state: {groupBy: groupBy, alarms: true}
  outputs:
    - name: out
      description: A member that has gone silent or has come back.
      strategy: custom
      key: [groupBy]
      fields:
        - {copy: groupBy}
        - {name: time, type: timestamp, description: "When `after` ran out, or when it came back."}
        - {name: status, type: string, oneOf: [silent, back]}
        - {name: lastSeen, type: timestamp, description: The time of its last event before the silence.}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
