apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: rename}
spec:
  title: Rename
  description: >-
    Gives a field a new name. It keeps its meaning, unit and quality.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, description: The field to rename.}
  parameters:
    - name: to
      type: string
      description: Its new full name. OBJECT.NAME keeps a nested field in its object; any other goes to the top level.
  outputs:
    - name: out
      description: Each event, with the field under its new name.
      strategy: transform
      emits: one
      fields: [{replaces: field, copy: field, name: "{to}"}]
  optimiser: {deterministic: true, independent: events}
  groundings: {protocols: [kafka], formats: [any]}
