apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: pivot}
spec:
  title: Pivot
  description: >-
    Turns rows of a tag and a value, as historians and gateways send them, into events with one typed field for each
    tag, each with its own meaning and unit. Of two rows with the same tag, the later counts.
  category: combine
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: tag, type: string, description: The field that says what a row is about.}
        - {name: value, type: scalar, description: The field that holds its value.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - name: tags
      description: The fields to make.
      type: record
      many: true
      members:
        - {name: tag, type: string, unique: true, description: The tag of its rows.}
        - {name: name, type: string, unique: true, description: The name of the new field.}
        - {name: type, oneOf: [boolean, integer, float, string], default: float, description: Its type.}
        - {name: unit, type: unit, optional: true, description: The unit in which its rows have their values.}
        - {name: means, type: term, optional: true, description: What it means.}
    - {name: within, type: duration, default: 0s, keepsState: true, description: How long after an event's first row the others may come.}
    - name: hold
      description: A tag without a row keeps its last value for this long, which suits tags that are sent on change.
      type: duration
      default: 0s
      keepsState: true
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: One event for the rows that belong together, `within` after the first. A tag without a value is null.
      strategy: custom
      emits: atMostOne
      key: [groupBy]
      fields:
        - {copy: groupBy}
        - {name: time, type: timestamp, description: The time of the first row.}
        - {forEach: [tags], name: "{tags.name}", type: "{tags.type}", unit: "{tags.unit}", means: "{tags.means}", optional: true}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The rows whose tag is not listed.}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
