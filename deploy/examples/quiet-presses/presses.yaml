# Alerts for presses that run hot: none while a press is being serviced, and a lower limit at night.
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: press-readings}
spec:
  title: Oil temperatures of the presses
  key: [press]
  fields:
    - {name: time, type: timestamp}
    - {name: press, type: string}
    - {name: oil, type: float, unit: Cel}
  grounding: {topic: presses.readings}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: press-service}
spec:
  title: Work orders
  key: [press]
  fields:
    - {name: time, type: timestamp}
    - {name: press, type: string}
    - {name: status, type: string, oneOf: [started, done]}
  grounding: {topic: presses.service}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: quiet-presses}
spec:
  contexts:
    - name: maintenance
      state:
        stream: press-service
        opens: status == "started"
        closes: status == "done"
        expires: 8h             # in case nobody reports the end
    - name: night
      schedule: {from: "22:00", to: "06:00", timezone: Europe/Berlin}
  steps:
    - {name: readings, stream: press-readings}
    - name: hot
      element: numeric-filter
      onlyOutside: maintenance
      with: {field: oil, operator: ">", value: 80 °C}
      byContext:
        - {context: night, with: {value: 158 °F}}      # 70 °C: nobody is there to look
    - {name: alerts, element: kafka-publisher, with: {topic: presses.alerts}}
