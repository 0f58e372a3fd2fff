about: Opens a work order for each reading of a hot pump, but at most one an hour for each pump.
streams:
  pumps:
    key: [pump]
    fields:
      - {name: pump, type: string}
      - {name: temperature, type: float, unit: Cel}
steps:
  - {name: readings, stream: pumps}
  - name: alerts
    element: webhook
    where: temperature > quantity("80 °C")
    with:
      url: https://maintenance.example/api/orders
      token: {name: maintenance, key: token}
      rateLimit: {each: 1, per: 1h}
input:
  pumps: [{pump: p1, temperature: 81.3}, {pump: p2, temperature: 60.5}]
output:
  alerts: [{pump: p1, temperature: 81.3}]
