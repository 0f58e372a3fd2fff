about: A meter that misses a few readings, and later stops for good.
streams:
  meters:
    key: [meter]
    fields:
      - {name: meter, type: string}
      - {name: at, type: timestamp, encoding: epochSeconds}
steps:
  - {name: readings, stream: meters}
  - {name: quiet, element: silence, with: {after: 1m}}
  - {name: shown, element: log}
input:
  meters: [{meter: m1, at: 0}, {meter: m1, at: 60}, {meter: m1, at: 300}]
output:
  quiet:
    - {meter: m1, time: 120, status: silent, lastSeen: 60}
    - {meter: m1, time: 300, status: back, lastSeen: 60}
    - {meter: m1, time: 360, status: silent, lastSeen: 300}
