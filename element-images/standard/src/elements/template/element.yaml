apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: template}
spec:
  title: Template
  description: >-
    Adds a text that is filled in from each event. In the template, `{EXPRESSION}` stands for the value of any CEL
    expression, a null reads `null`, and `{{` and `}}` are braces.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: in}
  parameters:
    - {name: text, type: template, description: The text with its placeholders.}
    - {name: as, type: string, default: text, description: The name of the new field.}
  outputs:
    - name: out
      description: Each event, with the text.
      strategy: append
      emits: one
      fields: [{name: "{as}", type: string}]
  optimiser: {deterministic: true, independent: events}
  groundings: {protocols: [kafka], formats: [any]}
