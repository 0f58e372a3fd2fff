apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: follow-schedule}
spec:
  title: Follow a schedule
  description: >-
    Marks each event as `in-schedule` does. Whenever the schedule begins or ends, it repeats each group's latest event
    as a notice, up to 100 times. The planner inserts this step before one whose clock a context pauses.
  category: enrich
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: timezone, type: timeZone, keepsState: true, description: "Whose clock counts, such as `Europe/Berlin` or `UTC`."}
    - {name: from, type: timeOfDay, keepsState: true, default: "00:00", description: When it begins.}
    - {name: to, type: timeOfDay, keepsState: true, default: "00:00", description: "When it is over: on the next day, unless this is later than `from`."}
    - {name: days, anyOf: [mon, tue, wed, thu, fri, sat, sun], optional: true, keepsState: true, description: The days of the week; all unless stated.}
    - name: dates
      description: "The dates, each like `2026-12-24`, `2026-08-01 to 2026-08-14`, or `12-24` for every year; all unless stated."
      type: dates
      many: true
      optional: true
      keepsState: true
    - {name: except, type: dates, many: true, optional: true, keepsState: true, description: "Dates that are left out, such as holidays."}
    - {name: as, type: string, default: inside, keepsState: true, description: The name of the new field.}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: Each event and each notice, with the answer.
      strategy: append
      emits: any
      fields: [{name: "{as}", type: boolean}, {name: "{as}_notice", type: boolean}]
  optimiser: {deterministic: true}
  groundings: {protocols: [kafka], formats: [any]}
