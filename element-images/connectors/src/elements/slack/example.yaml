about: Tells a channel that "p1 is at 81.3 °C".
streams:
  pumps:
    key: [pump]
    fields:
      - {name: pump, type: string}
      - {name: temperature, type: float, unit: Cel}
steps:
  - {name: readings, stream: pumps}
  - name: alerts
    element: slack
    where: temperature > quantity("80 °C")
    with:
      urlFrom: {name: slack, key: url}
      title: "{pump} is at {temperature}"
input:
  pumps: [{pump: p1, temperature: 81.3}, {pump: p2, temperature: 60.5}]
output:
  alerts: [{pump: p1, temperature: 81.3}]
