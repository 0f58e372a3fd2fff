apiVersion: penstock.dev/v1alpha1
kind: PipelineElement
metadata: {name: slow}
spec:
  description: Hands events on, after sleeping for as long as each says. For tests only.
  role: processor
  image: penstock-poison
  contract: native
  contractVersion: 2
  inputs:
    - name: in
      fields: [{name: field, type: integer, description: The milliseconds to sleep.}]
  outputs:
    - {name: out, strategy: keep}
  groundings: {protocols: [kafka], formats: [any]}
