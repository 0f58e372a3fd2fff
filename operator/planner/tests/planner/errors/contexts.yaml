names:
  pipeline:
    onlyOutside: nigth
    contexts: [{name: night, schedule: {timezone: UTC}}, {name: spare, schedule: {timezone: UTC}}, {name: empty}]
  steps:
    - {name: end, element: log, onlyIn: [night, empty], onlyOutside: night}
    - {name: again, stream: s, byContext: [{context: [night, night], with: {}}]}
schedule:
  pipeline:
    onlyIn: night
    contexts: [{name: night, schedule: {form: "22:00", to: "25:00", days: [monday], dates: ["2025-02-29"]}}]
  steps: [{name: end, element: log}]
place:
  pipeline: {onlyIn: yard, contexts: [{name: yard, place: {center: "ex:depot", radius: 1 km}}]}
  steps: [{name: end, element: log}]
state:
  pipeline:
    contexts:
      - {name: a, state: {opens: "true"}}
      - {name: b, state: {stream: u, opens: sight == "x", expires: 1h, key: [machine]}}
  steps: [{name: one, element: log, onlyIn: b}, {name: two, element: log, from: [src], onlyIn: [b, a]}]
a state for a fleet, from a stream without a key:
  stream: {key: [id]}
  pipeline: {onlyIn: b, contexts: [{name: b, state: {stream: u, opens: "true", expires: 1h}}]}
  steps: [{name: end, element: log}]
parameters:
  pipeline: {contexts: [{name: night, schedule: {timezone: UTC}}]}
  steps:
    - {name: a, element: observe, from: [src], with: {field: v, max: 80, for: 1m}, byContext: [{context: night, with: {max: 3 bar}}]}
    - {name: b, element: observe, from: [src], with: {field: v, max: 80 Cel, for: 1m}, byContext: [{context: night, with: {for: 5m}}]}
    - {name: c, element: observe, from: [src], with: {field: v, max: 80 Cel, for: 1m}, byContext: [{context: night, with: {min: 5 Cel}}]}
    - {name: d, element: convert-unit, from: [src], with: {field: v, to: K}, byContext: [{context: night, with: {to: °F}}]}
    - {name: e, element: numeric-filter, from: [src], onlyIn: night, with: {field: w, operator: ">", value: 1 K}}
    - {name: end, element: log}
