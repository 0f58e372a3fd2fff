about: Keeps every reading in the table `readings`, which it creates.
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
    element: postgresql
    with:
      url: postgresql://db:5432/plant
      username: penstock
      password: {name: db, key: password}
      table: readings
input:
  pumps: [{pump: p1, time: "2024-03-05T14:00:00Z", temperature: 71.5}]
output:
  stored: [{pump: p1, time: "2024-03-05T14:00:00Z", temperature: 71.5}]
