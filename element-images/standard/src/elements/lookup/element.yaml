apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: lookup}
spec:
  title: Lookup
  description: >-
    Adds facts from the knowledge about the thing that an event names.
  category: enrich
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: scalar, description: The field that names the thing.}
  parameters:
    - {name: by, type: term, description: The property whose value equals that field.}
    - name: add
      description: The facts to add.
      type: record
      many: true
      members:
        - {name: name, type: string, unique: true, description: The name of the new field.}
        - {name: property, type: term, description: "The property that holds the fact, and so the field's meaning."}
        - {name: type, oneOf: [boolean, integer, float, string, timestamp], description: The field's type.}
        - {name: unit, type: unit, optional: true, description: The unit to which the fact is converted.}
    - {name: table, table: {by: by, matches: field, columns: add}, description: "The facts, as the planner found them."}
  outputs:
    - name: out
      description: Each event about a known thing, with its facts.
      strategy: append
      emits: atMostOne
      fields:
        - {forEach: [add], name: "{add.name}", type: "{add.type}", means: "{add.property}", unit: "{add.unit}"}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The events for which the thing or a fact is unknown.}
  optimiser: {deterministic: true, independent: events}
  groundings: {protocols: [kafka], formats: [any]}
