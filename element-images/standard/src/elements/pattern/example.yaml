about: A pump that runs hot twice in a row and then stops, with nobody having switched it off in between.
streams:
  pumps:
    key: [pump]
    fields:
      - {name: at, type: timestamp, encoding: epochSeconds}
      - {name: pump, type: string}
      - {name: heat, type: float, unit: Cel}
  switches:
    key: [pump]
    fields:
      - {name: at, type: timestamp, encoding: epochSeconds}
      - {name: pump, type: string}
      - {name: state, type: string, oneOf: [switched, stopped]}
steps:
  - {name: readings, stream: pumps}
  - {name: changes, stream: switches}
  - name: tripped
    element: pattern
    from: [readings, changes]
    with:
      match:
        sequence:
          - {event: readings, as: hot, where: 'heat > quantity("176 °F")', times: {min: 2, consecutive: true}}
          - not: {event: changes, where: 'state == "switched"'}
          - {event: changes, as: stop, where: 'state == "stopped"'}
      within: 5m
  - {name: end, element: log}
input:
  pumps:
    - {at: 0, pump: P1, heat: 85.0}
    - {at: 0, pump: P2, heat: 90.0}
    - {at: 10, pump: P1, heat: 88.0}
    - {at: 10, pump: P2, heat: 91.0}
  switches:
    - {at: 15, pump: P2, state: switched}
    - {at: 20, pump: P1, state: stopped}
    - {at: 20, pump: P2, state: stopped}
output:
  tripped:
    - pump: P1
      matchStart: 0
      matchEnd: 20
      hot: [{at: 0, pump: P1, heat: 85.0}, {at: 10, pump: P1, heat: 88.0}]
      stop: {at: 20, pump: P1, state: stopped}
