about: Reports a pump that gets more than 10 °C hotter within a minute.
streams:
  pumps:
    key: [pump]
    fields:
      - {name: at, type: timestamp}
      - {name: pump, type: string}
      - {name: temperature, type: float, unit: Cel}
steps:
  - {name: readings, stream: pumps}
  - name: rises
    element: epl
    with:
      statement: |
        select a.pump as pump, b.`at` as `at`, b.temperature - a.temperature as rise
        from pattern [
          every a=input -> b=input(pump = a.pump, temperature > a.temperature + 10) where timer:within(1 min)
        ]
      horizon: 1m
      output:
        - {name: pump, type: string}
        - {name: at, type: timestamp}
        - {name: rise, type: float, unit: K}
input:
  pumps:
    - {at: "2024-03-05T14:00:00Z", pump: p1, temperature: 60.0}
    - {at: "2024-03-05T14:00:10Z", pump: p2, temperature: 60.0}
    - {at: "2024-03-05T14:00:30Z", pump: p1, temperature: 72.5}
    - {at: "2024-03-05T14:02:00Z", pump: p2, temperature: 75.0}
output:
  rises: [{pump: p1, at: "2024-03-05T14:00:30Z", rise: 12.5}]
