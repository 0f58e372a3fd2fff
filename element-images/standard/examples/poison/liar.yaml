apiVersion: penstock.dev/v1alpha1
kind: PipelineElement
metadata: {name: liar}
spec:
  description: Copies `value` to `score`, but emits null for -1 and text for -2. For tests only.
  role: processor
  image: penstock-poison
  contract: native
  contractVersion: 2
  inputs: [{name: in}]
  outputs:
    - {name: out, strategy: append, fields: [{name: score, type: integer, range: {max: 100}}]}
  groundings: {protocols: [kafka], formats: [any]}
