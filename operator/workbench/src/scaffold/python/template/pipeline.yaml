apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: pumps}
spec:
  key: [pump]
  fields:
    - {name: pump, type: string}
    - {name: time, type: timestamp}
    - {name: oil, type: float, unit: Cel, range: {min: 60, max: 100}}
  quality: {frequency: 2 Hz}
  adapter: {element: simulator, with: {members: 2}}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: oil}
spec:
  steps:
    - {name: readings, stream: pumps}
    - {name: checked, element: "$NAME", with: {level: oil, limit: 176 °F}}
    - {name: results, element: log}
