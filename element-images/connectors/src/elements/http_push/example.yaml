about: Scales that post each weighing to `/scales/NAME`.
streams:
  weighings:
    key: [scale]
    fields:
      - {name: scale, type: string}
      - {name: at, type: timestamp}
      - {name: weight, type: float, unit: kg}
    message: {fields: {scale: topic.2}}
    adapter: {element: http-push, with: {token: {name: scales, key: token}}}
steps:
  - {name: readings, stream: weighings}
  - {name: end, element: log}
