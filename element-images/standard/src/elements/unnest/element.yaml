apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: unnest}
spec:
  title: Unnest
  description: >-
    Makes an event of each item of a list. The item takes the list's place, and the other fields and the time are
    repeated.
  category: split
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: list, description: The list.}
  parameters:
    - {name: as, type: string, optional: true, description: The name of the item; that of the list unless stated.}
    - {name: indexAs, type: string, optional: true, description: "A new field for the item's place, counted from 0."}
  outputs:
    - name: out
      description: One event for each item, in the list's order.
      strategy: transform
      fields:
        - {replaces: field, itemOf: field, name: "{as}"}
        - {name: "{indexAs}", ifGiven: indexAs, type: integer}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The events whose list is empty or null.}
  optimiser: {deterministic: true, independent: events}
  groundings: {protocols: [kafka], formats: [any]}
