# An environment may say that its events come from elsewhere.
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: pump}
spec:
  observes: plant:pump1
  fields:
    - {name: time, type: timestamp}
    - {name: oil, type: float, means: plant:oilTemperature, unit: Cel, range: {min: 0, max: 150}}
  quality: {frequency: 1 Hz}
  grounding: {topic: plant.pump}
