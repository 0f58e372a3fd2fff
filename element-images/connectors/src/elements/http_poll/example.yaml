about: A weather station's latest reading, whenever it has a new one.
streams:
  weather:
    fields:
      - {name: at, type: timestamp}
      - {name: temperature, type: float, unit: Cel}
    adapter:
      element: http-poll
      with: {url: "https://weather.plant.example/latest", interval: 30s, onlyChanges: true}
steps:
  - {name: readings, stream: weather}
  - {name: end, element: log}
