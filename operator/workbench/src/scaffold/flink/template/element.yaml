apiVersion: penstock.dev/v1alpha1
kind: PipelineElement
metadata: {name: "spread"}
spec:
  description: Emits how far apart a field's lowest and highest values were in each window, if that exceeds a limit.
  role: processor
  image: "spread"
  inputs:
    - name: in
      fields:
        - {name: field, type: number}
        - {name: groupBy, many: true, optional: true}
  parameters:
    - {name: window, type: duration, min: 1ms}
    - {name: limit, type: float, unitOf: field, difference: true, keepsState: true}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      strategy: custom
      key: [groupBy]
      fields:
        - {copy: groupBy}
        - {name: since, type: timestamp}
        - {name: spread, like: field, keeps: [unit], type: float, difference: true}
  # What every Flink element says.
  runtime: flink
  contract: native
  contractVersion: 2
  groundings: {formats: [native]}
  pod: {volume: 1Gi, tmp: true, gracePeriod: 2m, resources: {requests: {memory: 512Mi}, limits: {memory: 1536Mi}}}
