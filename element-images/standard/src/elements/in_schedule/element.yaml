apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: in-schedule}
spec:
  title: In schedule
  description: >-
    Tells whether an event's time is in a schedule, by the local clock. Hours that cross midnight belong to the day on
    which they begin. The planner inserts this step for a context with a `schedule`.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: in}
  parameters:
    - {name: timezone, type: timeZone, description: "Whose clock counts, such as `Europe/Berlin` or `UTC`."}
    - {name: from, type: timeOfDay, default: "00:00", description: When it begins.}
    - {name: to, type: timeOfDay, default: "00:00", description: "When it is over: on the next day, unless this is later than `from`."}
    - {name: days, anyOf: [mon, tue, wed, thu, fri, sat, sun], optional: true, description: The days of the week; all unless stated.}
    - name: dates
      description: "The dates, each like `2026-12-24`, `2026-08-01 to 2026-08-14`, or `12-24` for every year; all unless stated."
      type: dates
      many: true
      optional: true
    - {name: except, type: dates, many: true, optional: true, description: "Dates that are left out, such as holidays."}
    - {name: as, type: string, default: inside, description: The name of the new field on `marked`.}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The events in the schedule.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The others.}
    - {name: marked, strategy: append, emits: one, description: "Each event, with the answer.", fields: [{name: "{as}", type: boolean}]}
  optimiser: {deterministic: true, independent: events, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
