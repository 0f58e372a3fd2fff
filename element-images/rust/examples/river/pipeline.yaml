# `river` and `spike` each come from `penstock element import`, and run at a host of their own.
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: waves}
spec:
  steps:
    - {name: river, stream: river}
    - {name: wave, element: spike, with: {field: level, limit: 60 cm}}
    - {name: out, element: kafka-publisher, with: {topic: waves}}
