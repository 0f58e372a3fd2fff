apiVersion: penstock.dev/v1alpha1
kind: PipelineElement
metadata: {name: poison}
spec:
  description: Hands events on, and kills its process on one value. For tests only.
  role: processor
  image: penstock-poison
  contract: native
  contractVersion: 2
  inputs:
    - name: in
      fields: [{name: field, type: integer, description: The field to watch.}]
  parameters:
    - {name: deadly, type: integer, description: The value that kills.}
  outputs:
    - {name: out, strategy: keep}
  groundings: {protocols: [kafka], formats: [any]}
