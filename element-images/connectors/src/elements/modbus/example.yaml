about: A chiller that keeps its temperature in tenths of a degree, read twice a second.
streams:
  chiller:
    fields:
      - {name: at, type: timestamp}
      - {name: supply, type: float, unit: Cel}
      - {name: power, type: float, unit: kW}
      - {name: running, type: boolean}
      - {name: alarm, type: boolean}
    adapter:
      element: modbus
      with:
        host: chiller.plant.example
        interval: 500ms
        registers:
          - {field: supply, inputRegister: 0, type: int16, scale: 0.1}
          - {field: power, inputRegister: 1, type: float32, wordOrder: lowFirst}
          - {field: running, coil: 0}
          - {field: alarm, holdingRegister: 10, bit: 3}
steps:
  - {name: readings, stream: chiller}
  - {name: end, element: log}
