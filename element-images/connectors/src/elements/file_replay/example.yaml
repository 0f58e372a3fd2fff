about: A recording of a pump, played over and over at ten times its speed, as if it happened now.
streams:
  pump:
    fields:
      - {name: at, type: timestamp}
      - {name: heat, type: float, unit: Cel}
    adapter:
      element: file-replay
      with: {configMap: recordings, file: pump.csv, speed: 10, loop: true, shiftToNow: true}
steps:
  - {name: readings, stream: pump}
  - {name: end, element: log}
