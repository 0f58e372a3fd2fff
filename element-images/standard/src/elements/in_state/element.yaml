apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: in-state}
spec:
  title: In state
  description: >-
    Tells whether a state that another stream opens and closes is open at an event's time. An event at the time of the
    opening is inside, and one at the time of the closing is outside. The planner inserts this step for a context with
    a `state`.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: control, description: The events that open and close the state.}
    - name: events
      description: The events to judge.
      fields:
        - {name: members, many: true, optional: true, description: The fields that pick who gets a notice on `followed`.}
  parameters:
    - {name: opens, type: expression, gives: boolean, keepsState: true, description: What an event must meet to open the state.}
    - name: closes
      description: What an event must meet to close it. One that meets both closes it.
      type: expression
      gives: boolean
      optional: true
      keepsState: true
    - {name: expires, type: duration, positive: true, optional: true, keepsState: true, description: It closes by itself this long after it was last opened.}
    - {name: initially, oneOf: [closed, open], default: closed, keepsState: true, description: What it is until an event says otherwise.}
    - {name: key, type: key, optional: true, description: "The fields that must agree, or `[]` for one state for all; the streams' key unless stated."}
    - {name: as, type: string, default: inside, keepsState: true, description: The name of the new field on `marked`.}
    - {name: notices, type: boolean, default: false, keepsState: true, description: Whether anything is emitted on `followed`.}
  rules:
    - {atLeastOne: [closes, expires], help: 'for a state that stays open, write `closes: "false"`'}
  state: {groupBy: key}
  outputs:
    - {name: out, strategy: keep, input: events, emits: atMostOne, description: The events while it is open.}
    - {name: rejected, strategy: keep, input: events, emits: atMostOne, description: The others.}
    - name: marked
      description: Each event, with the answer.
      strategy: append
      input: events
      emits: one
      fields: [{name: "{as}", type: boolean}]
    - name: followed
      description: As `marked`. Whenever the state opens or closes, also each member's latest event, as a notice.
      strategy: append
      input: events
      emits: any
      fields: [{name: "{as}", type: boolean}, {name: "{as}_notice", type: boolean}]
  optimiser: {deterministic: true}
  groundings: {protocols: [kafka], formats: [any]}
