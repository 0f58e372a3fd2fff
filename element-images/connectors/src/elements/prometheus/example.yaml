about: Shows the gauge `pump_temperature_celsius`, with the label `pump`.
streams:
  pumps:
    key: [pump]
    fields:
      - {name: pump, type: string}
      - {name: time, type: timestamp}
      - {name: temperature, type: float, unit: Cel}
steps:
  - {name: readings, stream: pumps}
  - name: gauges
    element: prometheus
    with:
      prefix: pump
input:
  pumps: [{pump: p1, time: "2024-03-05T14:00:00Z", temperature: 71.5}]
output:
  gauges: [{pump: p1, time: "2024-03-05T14:00:00Z", temperature: 71.5}]
