apiVersion: penstock.dev/v1alpha1
kind: PipelineElement
metadata: {name: dew-point}
spec:
  title: Dew point
  description: Adds the temperature below which the air's moisture condenses.
  role: processor
  image: penstock-storm-example
  inputs:
    - name: in
      fields:
        - {name: temperature, type: number, unit: Cel}
        - {name: humidity, type: number, unit: "%"}
  outputs:
    - name: out
      strategy: append
      emits: one
      fields: [{name: dewPoint, type: float, unit: Cel}]
  pod:
    tmp: true
    resources: {requests: {memory: 384Mi}, limits: {memory: 1Gi}}
