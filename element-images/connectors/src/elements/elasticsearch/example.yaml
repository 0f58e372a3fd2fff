about: Makes the readings searchable in the index `readings`.
streams:
  pumps:
    key: [pump]
    fields:
      - {name: pump, type: string}
      - {name: time, type: timestamp}
      - {name: temperature, type: float, unit: Cel}
steps:
  - {name: readings, stream: pumps}
  - name: stored
    element: elasticsearch
    with:
      url: https://search:9200
      apiKey: {name: search, key: apiKey}
      tls: {ca: {name: search, key: ca.crt}}
      index: readings
input:
  pumps: [{pump: p1, time: "2024-03-05T14:00:00Z", temperature: 71.5}]
output:
  stored: [{pump: p1, time: "2024-03-05T14:00:00Z", temperature: 71.5}]
