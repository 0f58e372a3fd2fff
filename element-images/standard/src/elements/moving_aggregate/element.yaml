apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: moving-aggregate}
spec:
  title: Moving aggregate
  description: >-
    Adds to each event the aggregates of a window that slides with it.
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
    - {name: window, type: window, positive: true, description: "How far back it reaches: a duration, or `10 events`."}
    - {name: percentile, type: float, min: 0, max: 100, default: 95, keepsState: true, description: Which percentile.}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: Each event, with the aggregates of its window.
      strategy: append
      emits: one
      fields:
        - name: "{fields}_{functions}"
          forEach: [fields, functions]
          like: fields
          cases:
            - {when: {functions: [count, countDistinct]}, keeps: [], type: integer, optional: false}
            - {when: {functions: [min, max, first, last]}, keeps: [type, meaning, unit, quality, range, optional]}
            - {when: {functions: [sum]}, keeps: [type, unit, optional]}
            - {when: {functions: [avg, median, percentile, timeAvg]}, keeps: [meaning, unit, optional], type: float}
            - {when: {functions: [stddev]}, keeps: [unit, optional], type: float, difference: true}
            - {when: {functions: [delta]}, keeps: [type, unit, optional], difference: true}
            - {when: {functions: [rate]}, keeps: [unit], type: float, per: s, optional: true}
  groundings: {protocols: [kafka], formats: [any]}
  runtimes:
    - name: flink
      image: penstock-flink
      contractVersion: 2
      groundings: {formats: [native]}
      pod: {volume: 1Gi, tmp: true, gracePeriod: 2m, resources: {requests: {memory: 512Mi}, limits: {memory: 1536Mi}}}
