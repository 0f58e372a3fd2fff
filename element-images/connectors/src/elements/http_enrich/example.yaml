about: Holds each pump against the limit that the asset register has for it, which is in °F.
streams:
  pumps:
    fields:
      - {name: pump, type: string}
      - {name: temperature, type: float, unit: Cel}
steps:
  - {name: readings, stream: pumps}
  - name: limits
    element: http-enrich
    with:
      url: https://assets.example/pumps/{pump}
      token: {name: assets, key: token}
      add:
        - {name: hall, path: location.hall, type: string}
        - {name: limit, path: limits.temperature, type: float, unit: °F}
  - {name: hot, element: numeric-filter, with: {field: temperature, operator: ">", value: {field: limit}}}
  - {name: alerts, element: log}
