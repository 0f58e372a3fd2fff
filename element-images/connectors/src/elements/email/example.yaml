about: Writes to the shift about each hot pump, at most twice an hour.
streams:
  pumps:
    key: [pump]
    fields:
      - {name: pump, type: string}
      - {name: temperature, type: float, unit: Cel}
steps:
  - {name: readings, stream: pumps}
  - name: alerts
    element: email
    where: temperature > quantity("80 °C")
    with:
      url: smtp://mail.plant.example
      username: penstock
      password: {name: mail, key: password}
      from: Penstock <penstock@plant.example>
      to: [shift@plant.example]
      subject: "{pump} is at {temperature}"
      rateLimit: {each: 2, per: 1h}
input:
  pumps: [{pump: p1, temperature: 81.3}, {pump: p2, temperature: 60.5}]
output:
  alerts: [{pump: p1, temperature: 81.3}]
