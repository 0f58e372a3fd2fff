about: A pump that twice in ten minutes runs hotter than the knowledge allows it. The third time is not news.
knowledge:
  prefixes: {plant: "https://example.org/plant#"}
  instances:
    - {id: "plant:pump1", properties: {"plant:tag": P-101, "plant:maxTemperature": 80 Cel}}
streams:
  pumps:
    key: [pump]
    fields:
      - {name: at, type: timestamp, encoding: epochSeconds}
      - {name: pump, type: string}
      - {name: heat, type: float, means: "plant:temperature", unit: "[degF]"}
steps:
  - {name: readings, stream: pumps}
  - name: overheating
    element: sparql-agent
    with:
      filter: |
        ?reading field:pump ?tag ; plant:temperature ?heat .
        [] plant:tag ?tag ; plant:maxTemperature ?limit .
        FILTER(?heat > ?limit)
      window: 10m
      matcher: |
        SELECT (MAX(?heat) AS ?peak) { ?reading plant:temperature ?heat } HAVING(COUNT(*) >= 2)
      deriver: |
        CONSTRUCT { [] a plant:Overheating ; plant:temperature ?peak }
      outputs:
        - eventType: plant:Overheating
          fields: [{name: peak, type: float, means: "plant:temperature", unit: Cel}]
  - {name: end, element: log}
input:
  pumps:
    - {at: 0, pump: P-101, heat: 185.0}
    - {at: 60, pump: P-101, heat: 170.0}
    - {at: 120, pump: P-101, heat: 194.0}
    - {at: 180, pump: P-101, heat: 203.0}
output:
  overheating: [{pump: P-101, peak: 90.0}]
