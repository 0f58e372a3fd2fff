about: Each pump's highest temperature, minute by minute.
streams:
  pumps:
    fields:
      - {name: at, type: timestamp}
      - {name: pump, type: string}
      - {name: temperature, type: float, unit: Cel}
steps:
  - {name: readings, stream: pumps}
  - name: peaks
    element: flink-sql
    with:
      query: |
        SELECT pump, window_start AS since, window_time, MAX(temperature) AS peak
        FROM TUMBLE(TABLE events, DESCRIPTOR(rowtime), INTERVAL '1' MINUTE)
        GROUP BY pump, window_start, window_end, window_time
      output:
        - {name: pump, type: string}
        - {name: since, type: timestamp}
        - {name: peak, type: float, unit: Cel}
input:
  pumps:
    - {at: "2024-03-05T14:00:00Z", pump: p1, temperature: 60.0}
    - {at: "2024-03-05T14:00:30Z", pump: p1, temperature: 72.5}
    - {at: "2024-03-05T14:01:10Z", pump: p1, temperature: 65.5}
output:
  peaks:
    - {pump: p1, since: "2024-03-05T14:00:00Z", peak: 72.5}
    - {pump: p1, since: "2024-03-05T14:01:00Z", peak: 65.5}
