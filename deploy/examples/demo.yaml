# Three simulated pumps report in °C. The limit was written in °F, and Penstock converts it.
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: demo-pumps}
spec:
  key: [pump]
  fields:
    - {name: pump, type: string}
    - {name: time, type: timestamp}
    - {name: temperature, type: float, unit: Cel, range: {min: 60, max: 100}}
  quality: {frequency: 1 Hz}
  adapter: {element: simulator, with: {seed: 1}}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: demo-overheating}
spec:
  steps:
    - {name: readings, stream: demo-pumps}
    - name: smooth
      element: moving-aggregate
      with: {fields: [temperature], functions: [avg], window: 5s}
    - name: hot
      element: numeric-filter
      with: {field: temperature_avg, operator: ">", value: 176 °F}
    - {name: alerts, element: kafka-publisher, with: {topic: demo.alerts}}
    - {name: calm, element: throttle, from: [hot], with: {per: 5m}}
    - name: inbox
      element: notification
      with: {title: "{pump} runs hot", text: "It averaged {temperature_avg} over five seconds."}
    - {name: charts, element: dashboard, from: [readings], with: {title: Pumps}}
