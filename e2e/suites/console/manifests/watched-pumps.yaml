apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: pumps}
spec:
  key: [pump]
  fields:
    - {name: pump, type: string}
    - {name: time, type: timestamp, encoding: epochMillis}
    - {name: temperature, type: float, unit: Cel}
  grounding: {protocol: kafka, format: json, topic: pumps}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: pumps}
spec:
  steps:
    - {name: readings, stream: pumps}
    - {name: board, element: dashboard}
    - name: hot
      element: notification
      from: [readings]
      where: temperature > quantity("80 °C")
      with: {title: "{pump} is at {temperature}"}
