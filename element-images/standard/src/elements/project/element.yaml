apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: project}
spec:
  title: Project
  description: >-
    Keeps the listed fields, in that order, and drops the rest. A nested field stays in its object.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: fields, many: true, description: The fields to keep.}
  outputs:
    - name: out
      description: Each event, with only those fields.
      strategy: custom
      emits: one
      fields: [{copy: fields}]
  optimiser: {deterministic: true, independent: events, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
