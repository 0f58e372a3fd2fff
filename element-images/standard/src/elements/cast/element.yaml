apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: cast}
spec:
  title: Cast
  description: >-
    Changes the type of a field. A number that stays a number keeps its unit, and a null stays null. A timestamp counts
    as seconds since 1970. An event whose value does not convert is a dead letter.
    Booleans and timestamps do not convert into each other.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: scalar, description: The field to change.}
  parameters:
    - {name: to, oneOf: [boolean, integer, float, string, timestamp], description: Its new type.}
    - name: rounding
      oneOf: [nearest, down, up, towardZero]
      default: nearest
      description: How a float becomes an integer. Halves are rounded away from zero.
    - {name: pattern, type: string, optional: true, description: The strftime pattern of a timestamp as text.}
    - {name: timezone, type: timeZone, default: UTC, description: The zone of a text that is written by `pattern`.}
  rules:
    - when: {to: [timestamp]}
      field: field
      types: [integer, float, string, timestamp]
      convertsTo: s
      help: only a text, or a number that is the time since 1970, can become a timestamp
    - {when: {to: [boolean]}, field: field, types: [boolean, integer, float, string], help: compare the time in `compute`}
  outputs:
    - name: out
      description: Each event, with the field in its new type.
      strategy: transform
      emits: one
      fields:
        - replaces: field
          like: field
          keeps: [meaning, optional]
          type: "{to}"
          cases:
            - {when: {to: [float]}, keeps: [meaning, unit, quality, optional]}
            - {when: {to: [integer]}, keeps: [meaning, unit, optional]}
  optimiser: {deterministic: true}
  groundings: {protocols: [kafka], formats: [any]}
