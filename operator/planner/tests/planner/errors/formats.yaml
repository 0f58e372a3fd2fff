numbers:
  stream:
    grounding: {topic: s, format: thrift}
    fields:
      - {name: a, type: float, number: 2}
      - {name: b, type: float, number: 1}
      - {name: c, type: float}
      - {name: d, type: list, number: 7, items: {type: object, fields: [{name: e, type: float, number: 40000}]}}
wire types:
  stream:
    fields:
      - {name: a, type: string, wireType: enum}
      - {name: b, type: timestamp, wireType: int64}
      - {name: c, type: list, wireType: float, items: {type: float}}
registry of a stream:
  stream:
    readers: [others]
    grounding: {topic: s, registry: {url: "https://me:hunter2@registry", password: {name: r, key: p}}}
registry of a publisher:
  steps:
    - name: end
      element: kafka-publisher
      with: {topic: t, format: avro, registry: {url: "http://registry", tls: {key: {name: r, key: k}}}}
