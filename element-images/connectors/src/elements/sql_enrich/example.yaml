about: Holds each pump against its limit in the maintenance database, which is in °F. `$1` is the stream's key.
streams:
  pumps:
    key: [pump]
    fields:
      - {name: pump, type: string}
      - {name: time, type: timestamp}
      - {name: temperature, type: float, unit: Cel}
steps:
  - {name: readings, stream: pumps}
  - name: limits
    element: sql-enrich
    with:
      url: postgresql://db:5432/maintenance
      username: reader
      password: {name: db, key: password}
      query: SELECT site, max_temperature FROM pumps WHERE tag = $1
      add:
        - {name: site, type: string}
        - {name: limit, column: max_temperature, type: float, unit: °F}
  - {name: hot, element: numeric-filter, with: {field: temperature, operator: ">", value: {field: limit}}}
  - {name: alerts, element: log}
