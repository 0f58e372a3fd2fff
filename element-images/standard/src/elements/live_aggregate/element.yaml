apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: live-aggregate}
spec:
  title: Live aggregate
  description: >-
    Emits the aggregates of a group's sliding window whenever an event enters or leaves it, so that its latest result
    is always true of the present.
  category: aggregate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - name: fields
          description: The fields to aggregate; numbers, unless they are only counted or picked.
          type: number
          anyTypeWhen: {functions: [count, countDistinct, first, last]}
          many: true
        - name: groupBy
          description: The fields that pick a group; the stream's key unless stated.
          many: true
          optional: true
  parameters:
    - name: functions
      description: What to compute for each field, as FIELD_FUNCTION. Nulls are skipped.
      anyOf: [count, min, max, sum, avg, median, stddev, first, last, countDistinct, percentile, timeAvg, delta, rate]
    - {name: window, type: duration, positive: true, description: How long an event stays in the window.}
    - {name: percentile, type: float, min: 0, max: 100, default: 95, keepsState: true, description: Which percentile.}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: The group's aggregates after each change. Once its window is empty, counts are 0 and the rest are null.
      strategy: custom
      key: [groupBy]
      fields:
        - {copy: groupBy}
        - {name: time, type: timestamp}
        - name: "{fields}_{functions}"
          forEach: [fields, functions]
          like: fields
          optional: true
          cases:
            - {when: {functions: [count, countDistinct]}, keeps: [], type: integer, optional: false}
            - {when: {functions: [min, max, first, last]}, keeps: [type, meaning, unit, quality, range, optional]}
            - {when: {functions: [sum]}, keeps: [type, unit, optional]}
            - {when: {functions: [avg, median, percentile, timeAvg]}, keeps: [meaning, unit, optional], type: float}
            - {when: {functions: [stddev]}, keeps: [unit, optional], type: float, difference: true}
            - {when: {functions: [delta]}, keeps: [type, unit, optional], difference: true}
            - {when: {functions: [rate]}, keeps: [unit], type: float, per: s, optional: true}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
