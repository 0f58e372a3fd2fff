apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: left-hand}
spec:
  fields:
    - {name: time, type: timestamp, encoding: epochMillis}
    - {name: id, type: integer}
    - {name: site, type: string, optional: true}
    - {name: heat, type: float, unit: Cel, optional: true}
    - {name: outlet, type: float, unit: "[degF]", optional: true}
    - {name: x, type: float, optional: true}
    - {name: count, type: integer, optional: true}
    - {name: big, type: integer, optional: true}
    - {name: open, type: boolean, optional: true}
    - {name: text, type: string, optional: true}
  grounding: {topic: left}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: right-hand}
spec:
  fields:
    - {name: time, type: timestamp, encoding: epochMillis}
    - {name: id, type: integer}
    - {name: site, type: string, optional: true}
    - {name: heat, type: float, unit: Cel, optional: true}
    - {name: count, type: integer, optional: true}
  grounding: {topic: right}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: select}
spec:
  key: [order]
  outOfRange: reject
  fields:
    - {name: at, type: timestamp, encoding: epochMillis}
    - {name: order, type: string, oneOf: [a, b]}
    - {name: Mem.total, type: float, range: {min: -5, max: 90}, optional: true}
    - {name: "T [°C]", type: float}
    - {name: it's "so"; //, type: string, optional: true}
    - {name: _time, type: integer, optional: true}
    - {name: Penstock, type: integer, optional: true}
    - {name: Mem_total, type: list, items: {type: float}}
    - name: where
      type: object
      optional: true
      fields:
        - {name: from, type: integer}
        - {name: a.b, type: object, fields: [{name: höhe, type: float, optional: true}]}
  grounding: {topic: odd}
