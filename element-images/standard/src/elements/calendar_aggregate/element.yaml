apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: calendar-aggregate}
spec:
  title: Calendar aggregate
  description: >-
    Emits the aggregates of each local day, week, month or shift. A window begins when the local clock first shows its
    time or jumps over it, so a day has 23 or 25 hours when the clocks change.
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
    - {name: timezone, type: timeZone, description: "Whose clock counts, such as `Europe/Berlin`."}
    - {name: period, oneOf: [day, week, month], default: day, description: "A window's length. Weeks begin on Monday."}
    - {name: startsAt, type: timeOfDay, optional: true, description: When a period begins; at midnight unless stated.}
    - name: shifts
      description: Cuts each day into windows, each of which lasts until the next begins.
      type: record
      many: true
      optional: true
      members:
        - {name: name, type: string, description: What the output calls it.}
        - {name: start, type: timeOfDay, unique: true, description: When it begins.}
    - {name: emptyWindows, type: boolean, default: false, description: Also emit a group's windows that had no events.}
    - name: maxEmptyWindows
      description: After this many empty windows in a row, a group is silent until its next event.
      type: integer
      min: 1
      max: 10000
      default: 100
      keepsState: true
    - {name: percentile, type: float, min: 0, max: 100, default: 95, keepsState: true, description: Which percentile.}
  rules:
    - {atMostOne: [startsAt, shifts], help: "each shift has its own `start`, so leave `startsAt` out"}
    - {when: {period: [week, month]}, atMostOne: [period, shifts], help: "shifts repeat daily, so leave `period` out"}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: One event for each group and window, at the window's last instant.
      strategy: custom
      key: [groupBy]
      fields:
        - {copy: groupBy}
        - {name: windowStart, type: timestamp}
        - {name: windowEnd, type: timestamp}
        - {name: shift, type: string, ifGiven: shifts}
        - name: "{fields}_{functions}"
          forEach: [fields, functions]
          like: fields
          optionalWhen: {emptyWindows: [true]}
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
