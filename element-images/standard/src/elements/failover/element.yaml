apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: failover}
spec:
  title: Failover
  description: >-
    Passes on one input at a time: the first, unless it has failed. The others are its standbys, best first, and must
    have the same fields. It goes by the events' own times, so no stretch of time comes out twice. The planner inserts
    this step for a stream step with `standby`.
  category: merge
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      many: true
      fields:
        - name: groupBy
          many: true
          optional: true
          description: The fields that pick a group, each of which moves by itself; the streams' key unless stated.
  parameters:
    - name: after
      description: An input has failed when it has had no sound event for longer than this.
      type: duration
      positive: true
      keepsState: true
    - name: standbyAfter
      description: The same for the standbys, if they are slower than the first.
      type: duration
      positive: true
      optional: true
      keepsState: true
    - name: backAfter
      description: A better input takes over again when all its events have been sound, and in time, for this long.
      type: duration
      keepsState: true
    - name: check
      description: An event is sound unless one of these fields is outside the `range` or `oneOf` of its own input.
      type: field
      many: true
      optional: true
      keepsState: true
  state: {groupBy: groupBy}
  outputs:
    - {name: out, strategy: keep, description: The events of the input in use.}
    - {name: primary, strategy: keep, description: Those of them that come from the first input.}
    - {name: standby, strategy: keep, description: Those that come from another.}
  groundings: {protocols: [kafka], formats: [any]}
