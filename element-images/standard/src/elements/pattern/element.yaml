apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: pattern}
spec:
  title: Pattern
  description: >-
    Finds sequences, combinations, repetitions and absences among the events of any number of inputs, and emits an
    event for each match.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: in, many: true, separate: true, description: The steps whose events the pattern names.}
  parameters:
    - name: match
      type: pattern
      description: "What to look for: events in a `sequence`, `allOf` or `anyOf`, with `not`, `where`, `is` and `times`."
    - {name: within, type: duration, positive: true, description: How far apart the events of a match may be.}
    - name: key
      type: key
      optional: true
      keepsState: true
      description: The fields in which a match's events must agree; the streams' key unless stated.
    - name: select
      oneOf: [first, last, each]
      default: first
      keepsState: true
      description: Which of the matches that are complete at one moment to report.
    - name: consume
      oneOf: [once, again]
      default: once
      keepsState: true
      description: Whether the events of a reported match are used up, or may be in later matches.
    - name: having
      type: expression
      input: match
      gives: boolean
      optional: true
      keepsState: true
      description: A condition on the match as a whole.
    - {name: eventType, type: term, optional: true, keepsState: true, description: The class of the events that it emits.}
    - name: fields
      description: What to emit in place of the matched events. Each is worked out from the match.
      type: record
      many: true
      optional: true
      keepsState: true
      members:
        - {name: name, type: string, unique: true, description: The name of the field.}
        - name: type
          oneOf: [boolean, integer, float, string, timestamp]
          optional: true
          description: The type that the result must have.
        - {name: unit, type: unit, optional: true, description: The unit to which the result is converted.}
        - {name: means, type: term, optional: true, description: What the field means.}
        - name: expression
          type: expression
          input: match
          gives: "{fields.type}"
          unit: "{fields.unit}"
          description: Its value.
    - name: causes
      type: boolean
      default: false
      keepsState: true
      description: Whether to add `causes`, which names the events of the match.
    - name: maxHeld
      type: integer
      min: 1
      max: 100000
      default: 10000
      keepsState: true
      description: The most events that wait in partial matches, for each key. Past it, the oldest is a dead letter.
  state: {groupBy: key, version: 1, alarms: true}
  outputs:
    - name: out
      description: One event for each match that is reported.
      strategy: custom
      eventType: "{eventType}"
      key: [key]
      fields:
        - {copy: key}
        - {name: matchStart, type: timestamp, description: The time of the match's first event.}
        - {name: matchEnd, type: timestamp, description: When the match was complete.}
        - {fieldsOf: match, unlessGiven: fields}
        - {forEach: [fields], name: "{fields.name}", like: fields.expression, means: "{fields.means}"}
        - name: causes
          when: {causes: [true]}
          type: list
          description: The events of the match, in their order.
          items:
            type: object
            fields:
              - {name: part, type: string}
              - {name: source, type: string}
              - {name: time, type: timestamp}
              - {name: id, type: string}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
