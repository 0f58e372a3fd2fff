about: Posts a card that lists the fields of a hot reading, unless that is more than ten minutes old.
streams:
  pumps:
    key: [pump]
    fields:
      - {name: pump, type: string}
      - {name: temperature, type: float, unit: Cel}
steps:
  - {name: readings, stream: pumps}
  - name: alerts
    element: teams
    where: temperature > quantity("80 °C")
    with:
      urlFrom: {name: teams, key: url}
      maxAge: 10m
input:
  pumps: [{pump: p1, temperature: 81.3}, {pump: p2, temperature: 60.5}]
output:
  alerts: [{pump: p1, temperature: 81.3}]
