apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: river}
spec:
  title: The river's level at the intake
  fields:
    - {name: time, type: timestamp}
    - {name: level, type: float, unit: m, quality: {accuracy: 1 cm}}
  quality: {frequency: 1 Hz}
  adapter: {element: river-gauge}
