about: >-
  The probe is silent from 10 to 50, so the spare stands in, with its name and unit mended, until the probe has been
  steady for 10 seconds.
streams:
  probe:
    fields:
      - {name: at, type: timestamp, encoding: epochSeconds}
      - {name: heat, type: float, unit: Cel, means: quantitykind:Temperature}
  spare:
    fields:
      - {name: time, type: timestamp, encoding: epochSeconds}
      - {name: degrees, type: integer, unit: °F, means: quantitykind:Temperature}
steps:
  - {name: readings, stream: probe, standby: [spare], failover: {after: 15s, backAfter: 10s}}
  - {name: shown, element: log}
input:
  probe: [{at: 0, heat: 60}, {at: 10, heat: 61}, {at: 50, heat: 82}, {at: 60, heat: 83}]
  spare:
    - {time: 20, degrees: 149}
    - {time: 30, degrees: 158}
    - {time: 40, degrees: 167}
    - {time: 50, degrees: 176}
    - {time: 60, degrees: 185}
output:
  readings:
    - {at: 0, heat: 60.0}
    - {at: 10, heat: 61.0}
    - {at: 30, heat: 70.0}
    - {at: 40, heat: 75.0}
    - {at: 50, heat: 80.0}
    - {at: 60, heat: 83.0}
