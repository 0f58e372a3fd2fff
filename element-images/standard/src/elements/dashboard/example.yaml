about: Shows a line for each pump's temperature, and a gauge of it from 50 °F to 120 °C.
streams:
  pumps:
    key: [pump]
    fields:
      - {name: pump, type: string}
      - {name: at, type: timestamp, encoding: epochSeconds}
      - {name: temperature, type: float, unit: Cel}
steps:
  - {name: readings, stream: pumps}
  - name: board
    element: dashboard
    with:
      title: Pump hall
      widgets:
        - {type: line, fields: [temperature]}
        - {type: gauge, field: temperature, min: 50 °F, max: 120 °C}
input:
  pumps: [{pump: p1, at: 0, temperature: 81.3}, {pump: p2, at: 0, temperature: 60.5}]
output:
  board: [{pump: p1, at: 0, temperature: 81.3}, {pump: p2, at: 0, temperature: 60.5}]
