apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: sparql-agent}
spec:
  title: SPARQL agent
  description: >-
    Filters events, matches a pattern over a window of them, and derives new ones, all in SPARQL. Its queries see the
    events as RDF, together with the namespace's knowledge.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: in, many: true, separate: true}
  parameters:
    - name: filter
      description: A graph pattern, `ASK` or `SELECT` that each event must meet on its own.
      type: graphPattern
      optional: true
      keepsState: true
    - name: matcher
      description: A graph pattern, `ASK` or `SELECT` over the window. Each solution is a match.
      type: graphPattern
      optional: true
      keepsState: true
    - name: window
      description: "The events that the matcher sees: a duration, or `10 events`."
      type: window
      positive: true
      max: 10000 events
      optional: true
    - {name: key, type: key, description: "The fields that pick a window; the streams' key unless stated."}
    - name: fire
      description: Whether a match fires when it comes to hold, also when one of its aggregates changes, or at every event.
      oneOf: [once, onChange, always]
      default: once
      keepsState: true
    - name: deriver
      description: A `CONSTRUCT`, which is run for each match with that match's variables bound.
      type: construct
      optional: true
      keepsState: true
    - name: outputs
      description: The events that it emits. Unless stated, it passes on the event that matched.
      type: record
      many: true
      optional: true
      keepsState: true
      members:
        - {name: name, type: string, default: out, unique: true, description: The name of its port.}
        - {name: eventType, type: term, optional: true, description: The class of its events.}
        - {name: fields, type: newField, many: true, description: "Its fields, written as in a stream."}
    - name: maxWork
      description: The steps of work that one event may take, before it is a dead letter.
      type: integer
      default: 250000
      min: 1
      max: 2000000
      keepsState: true
    - {name: background, type: background, keepsState: true, description: What its queries can touch of the knowledge.}
  rules:
    - {atLeastOne: [filter, matcher, deriver]}
    - {ifGiven: matcher, atLeastOne: [window], help: "say how far back the matcher looks, such as `window: 10m`"}
    - {ifGiven: window, atLeastOne: [matcher], help: only a matcher looks at a window}
    - {ifGiven: deriver, atLeastOne: [outputs], help: "declare what it constructs, as `outputs: [{eventType: CLASS, fields: […]}]`"}
  state: {groupBy: key}
  outputs:
    - name: out
      description: Each event that passes the filter, and with which a match fires.
      unlessGiven: outputs
      strategy: keep
      input: in
      emits: atMostOne
    - name: "{outputs.name}"
      description: The key's fields, then those that the output declares.
      forEach: outputs
      strategy: custom
      eventType: "{outputs.eventType}"
      key: [key]
      fields:
        - {copy: key}
        - {fieldsOf: outputs.fields, forEach: [outputs.fields]}
  optimiser: {deterministic: true}
  groundings: {protocols: [kafka], formats: [any]}
