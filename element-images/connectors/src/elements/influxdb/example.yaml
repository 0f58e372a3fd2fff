about: Writes points to InfluxDB 2. Their tag is `pump`, since that is the stream's key.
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
    element: influxdb
    with:
      url: http://influxdb:8086
      org: plant
      bucket: sensors
      token: {name: influxdb, key: token}
      measurement: pumps
input:
  pumps: [{pump: p1, time: "2024-03-05T14:00:00Z", temperature: 71.5}]
output:
  stored: [{pump: p1, time: "2024-03-05T14:00:00Z", temperature: 71.5}]
