about: Puts "p1 is at 81.3 °C" in the inbox.
streams:
  pumps:
    key: [pump]
    fields:
      - {name: pump, type: string}
      - {name: temperature, type: float, unit: Cel}
steps:
  - {name: readings, stream: pumps}
  - name: too-hot
    element: notification
    where: temperature > quantity("80 °C")
    with: {title: "{pump} is at {temperature}", severity: critical}
input:
  pumps: [{pump: p1, temperature: 81.3}, {pump: p2, temperature: 60.5}]
output:
  too-hot: [{pump: p1, temperature: 81.3}]
