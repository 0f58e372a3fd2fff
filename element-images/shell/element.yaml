apiVersion: penstock.dev/v1alpha1
kind: PipelineElement
metadata: {name: headroom}
spec:
  title: Headroom
  description: Adds how far a value is below a limit.
  role: processor
  image: localhost/penstock-shell:0.4.0
  # It joins no consumer group, so a second pod would do the same work again.
  pod: {single: true}
  inputs:
    - name: in
      fields: [{name: level, type: number, description: The field to watch; not one inside an object.}]
  parameters:
    - {name: limit, type: float, unitOf: level, description: A number or a quantity; not another field.}
  outputs:
    - name: out
      strategy: append
      emits: one
      fields: [{name: headroom, like: level, keeps: [unit, optional], type: float, difference: true}]
