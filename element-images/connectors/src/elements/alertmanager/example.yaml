about: Each pump has an alert while it is hot. The reading of the second pump would resolve its alert.
streams:
  pumps:
    key: [pump]
    fields:
      - {name: pump, type: string}
      - {name: temperature, type: float, unit: Cel}
steps:
  - {name: readings, stream: pumps}
  - name: alerts
    element: alertmanager
    with:
      url: http://alertmanager.monitoring:9093
      alertname: PumpOverheating
      labels: [{name: severity, value: critical}]
      title: "{pump} is at {temperature}"
      resolveWhen: temperature <= quantity("80 °C")
input:
  pumps: [{pump: p1, temperature: 81.3}, {pump: p2, temperature: 60.5}]
output:
  alerts: [{pump: p1, temperature: 81.3}, {pump: p2, temperature: 60.5}]
