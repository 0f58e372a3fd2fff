apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: batch-aggregate}
spec:
  title: Batch aggregate
  description: >-
    Emits the aggregates of every so many events of a group.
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
    - {name: size, type: integer, min: 1, keepsState: true, description: How many events make a batch.}
    - name: timeout
      description: How long after its first event a batch is emitted even if it is not full. Without one, it waits.
      type: duration
      positive: true
      optional: true
    - {name: percentile, type: float, min: 0, max: 100, default: 95, keepsState: true, description: Which percentile.}
    - name: also
      description: Further results, each of one field and under a name of its own.
      type: record
      many: true
      optional: true
      members:
        - {name: name, type: string, unique: true, description: The name of the result.}
        - {name: field, type: field, description: The field to aggregate.}
        - name: function
          description: What to compute. Here `min` and `max` also take timestamps.
          oneOf: [count, min, max, sum, avg, median, stddev, first, last, countDistinct, percentile, timeAvg, delta, rate]
        - {name: percentile, type: float, min: 0, max: 100, optional: true, description: The step's unless stated.}
  rules:
    - {forEach: also, when: {also.function: [min, max]}, field: also.field, types: [integer, float, timestamp]}
    - forEach: also
      when: {also.function: [sum, avg, median, stddev, percentile, timeAvg, delta, rate]}
      field: also.field
      types: [integer, float]
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: One event for each batch, when it is full or its time is up.
      strategy: custom
      key: [groupBy]
      fields:
        - {copy: groupBy}
        - {name: windowStart, type: timestamp, description: The time of the first event.}
        - {name: windowEnd, type: timestamp, description: The time of the last event.}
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
        - name: "{also.name}"
          forEach: [also]
          like: also.field
          cases:
            - {when: {also.function: [count, countDistinct]}, keeps: [], type: integer, optional: false}
            - {when: {also.function: [min, max, first, last]}, keeps: [type, meaning, unit, quality, range, optional]}
            - {when: {also.function: [sum]}, keeps: [type, unit, optional]}
            - {when: {also.function: [avg, median, percentile, timeAvg]}, keeps: [meaning, unit, optional], type: float}
            - {when: {also.function: [stddev]}, keeps: [unit, optional], type: float, difference: true}
            - {when: {also.function: [delta]}, keeps: [type, unit, optional], difference: true}
            - {when: {also.function: [rate]}, keeps: [unit], type: float, per: s, optional: true}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
