missing and unknown:
  steps: [{name: hot, element: numeric-filter, with: {field: v, vlaue: 1 K, colour: red}}, {name: end, element: log}]
numbers:
  stream: {fields: [{name: v, type: float, unit: Cel}, {name: bare, type: float}, {name: id, type: string}]}
  element:
    inputs: [{name: in, fields: [{name: level}, {name: plain}]}]
    parameters:
      - {name: radius, type: integer, unit: m, min: 5, max: 200, step: 5, many: true}
      - {name: limit, type: float, unitOf: level, relative: true, many: true}
      - {name: share, type: float, unitOf: plain}
      - {name: count, type: integer, positive: true, many: true}
      - {name: size, type: quantity, units: [deg, m]}
  steps:
    - name: end
      element: probe
      with:
        level: v
        plain: bare
        radius: [1 km, 0, 7, 5 s, wide, [5]]
        limit: [80 C, 80 celcius, -5 %, {field: id}, {field: bare}]
        share: 5 m
        count: [0, 1.5, 5 m]
        size: 5 s
other kinds:
  element:
    parameters:
      - {name: wait, type: duration, max: 1h, many: true}
      - {name: window, type: window}
      - {name: flag, type: boolean}
      - {name: text, type: string}
      - {name: since, type: timestamp}
      - {name: start, type: timeOfDay}
      - {name: zone, type: timeZone}
      - {name: token, type: secret}
      - {name: modes, anyOf: [enter, leave]}
      - {name: names, type: string, many: true}
      - {name: label, type: field, gives: string}
      - {name: shifts, type: record, many: true, members: [{name: name, type: string}]}
  steps:
    - name: end
      element: probe
      with:
        wait: [30, 5 kg, 2h, 99999d]
        window: 0 events
        flag: maybe
        text: 5
        since: today
        start: "25:00"
        zone: Berlin
        token: hunter2
        modes: [entre]
        names: []
        label: v
        shifts: [early, {nmae: a}, {}]
conversions:
  stream: {fields: [{name: v, type: float, unit: Cel}, {name: bare, type: float}]}
  steps:
    - {name: a, element: convert-unit, with: {field: v, to: bar}}
    - {name: b, element: convert-unit, from: [src], with: {field: bare, to: bar}}
    - {name: end, element: log}
rules:
  steps:
    - {name: a, element: observe, with: {field: v, for: 1m}}
    - {name: b, element: observe, from: [src], with: {field: v, min: 90 Cel, max: 176 °F, for: 1m}}
    - {name: c, element: text-filter, from: [src], with: {field: id, operator: matches, value: "a("}}
    - {name: d, element: probe, from: [src], with: {every: 1s, window: 1h, count: 3}}
  element:
    parameters: [{name: every, type: duration}, {name: window, type: duration}, {name: count, type: integer}]
    rules: [{ordered: [every, window], maxRatio: 60}, {atMostOne: [window, count], help: keep one}]
instances:
  element:
    parameters:
      - {name: center, instanceOf: "geo:Point", properties: ["geo:long"], many: true}
      - name: anywhere
        instanceOf: rdfs:Resource
        members: [{name: lat, property: "geo:lat", type: float, max: 90}]
  steps:
    - name: end
      element: probe
      with:
        center: ["ex:depto", "ex:pump", "ex:half", 5, {allOf: "ex:Nothing"}, {allOf: "ex:Quay"}]
        anywhere: ex:moon
facts:
  element: {parameters: [{name: limits, type: float, many: true}]}
  steps:
    - name: end
      element: probe
      with:
        limits:
          - {knowledge: {instance: "ex:pump"}}
          - {knowledge: {instance: "ex:pump", property: "ex:speed"}}
          - {knowledge: {instance: "ex:valve", property: "plant:speed"}}
tables:
  steps:
    - {name: a, element: lookup, with: {field: id, by: "ex:maker", add: {name: l, property: "ex:limit", type: string}}}
    - name: b
      element: lookup
      from: [src]
      with: {field: id, by: "ex:tag", add: {name: l, property: "ex:limit", type: float, unit: K}}
    - name: c
      element: lookup
      from: [src]
      with: {field: id, by: "ex:serial", add: {name: l, property: "ex:limit", type: float}}
    - {name: end, element: log}
publishing:
  steps: [{name: end, element: kafka-publisher, with: {topic: penstock.sales.p.dead-letters, format: JSON, broker: cloud}}]
misspelt values:
  stream: {fields: [{name: t, type: timestamp}, {name: door, type: string, oneOf: [open, closed]}]}
  steps:
    - {name: a, element: filter, with: {condition: 'door == "Open" || door == "jammed" || door == "open"'}}
    - {name: end, element: log, where: 'door in ["open", "closd"]'}
