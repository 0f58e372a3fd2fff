apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: pumps}
spec:
  key: [pump]
  fields:
    - {name: pump, type: string}
    - {name: at, type: timestamp, encoding: epochSeconds}
    - {name: heat, type: float, unit: Cel, range: {min: 20, max: 110}}
  quality: {frequency: 2 Hz}
  adapter: {element: simulator, with: {members: 2}}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: pumps}
spec:
  steps:
    - {name: readings, stream: pumps}
    - {name: strayed, element: "spike", with: {field: heat, limit: 1 K}}
    - {name: shown, element: log}
