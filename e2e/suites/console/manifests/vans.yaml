apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: vans}
spec:
  key: [van]
  fields:
    - {name: van, type: string}
    - {name: time, type: timestamp, encoding: epochSeconds}
    - {name: lat, type: float, means: "geo:lat", unit: deg}
    - {name: lon, type: float, means: "geo:long", unit: deg}
    - {name: speed, type: float, unit: km/h}
    - {name: oil_temperature, type: float, unit: Cel, range: {min: 40, max: 140}, description: Measured in the sump.}
    - {name: loaded, type: boolean}
  grounding: {protocol: kafka, format: json, topic: vans}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: yard}
spec:
  steps:
    - {name: trips, stream: vans}
    - name: all
      element: dashboard
      with:
        title: Yard traffic
        widgets:
          - {type: line, fields: [oil_temperature]}
          - {type: gauge, field: speed, max: 10 m/s}
          - {type: map, latitude: lat, longitude: lon}
          - {type: value, field: loaded}
          - {type: heatmap, field: speed}
          - {type: bar, field: oil_temperature}
          - {type: table}
    # Without parameters, its widgets are proposed.
    - {name: plain, element: dashboard, from: [trips]}
    - name: hot
      element: notification
      from: [trips]
      where: oil_temperature > quantity("120 °C")
      with: {title: "{van} has oil at {oil_temperature}", text: "It was going at {speed}.", severity: critical}
    - {name: first, element: throttle, from: [trips], with: {per: 1h}}
    - {name: started, element: notification, with: {title: "{van} has set off", text: "At {lat}, {lon}.", severity: info}}
    - {name: archive, element: kafka-publisher, from: [trips], with: {topic: archive}}
