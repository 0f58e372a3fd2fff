sources:
  stream:
    fields:
      - {name: device, type: string}
      - {name: a, type: string}
      - {name: b, type: string}
      - {name: c, type: string}
      - {name: d, type: string}
      - {name: e, type: string}
      - {name: place, type: object, fields: [{name: hall, type: string}]}
    message:
      events: payload.data.rows
      fields: {devcie: key, place.hall: key.1, a: topic.2, b: key.0, c: body, d: payload.data, e: senml.baseName}
      where: knid == "x" && a > 5
levels:
  stream:
    fields: [{name: a, type: string}, {name: b, type: string}, {name: v, type: float}, {name: at, type: timestamp}]
    grounding: {protocol: mqtt, topic: plant/+/temperature}
    message: {fields: {a: topic.4, b: key, v: payload}}
events that the format cannot have:
  stream: {grounding: {topic: s, format: csv}, message: {events: payload.rows}}
  other: {grounding: {topic: u, format: avro}, message: {events: payload}}
events outside the payload:
  stream: {message: {events: readings}}
  other: {message: {events: "payload.devices[].rows"}}
wildcards of mqtt:
  stream: {grounding: {protocol: mqtt, topic: "plant/#/pump"}}
  other: {grounding: {protocol: mqtt, topic: plant/pump+/flow}}
wildcards of another protocol:
  stream: {grounding: {protocol: mqtt, topic: plant/*/flow}}
  other: {grounding: {protocol: nats, topic: plant.+.flow}}
wildcards of kafka:
  stream: {grounding: {topic: plant.*}}
senml:
  stream:
    fields:
      - {name: flow, type: float, unit: L/s, since: "2024-01-01T00:00:00Z", was: {unit: m3/h}}
      - {name: all, type: list, items: {type: float}}
    grounding: {topic: s, format: senml}
    message: {events: payload}
  other: {grounding: {topic: u, format: SenML}}
sparkplug:
  stream:
    fields: [{name: up, type: string}, {name: speed, type: float}, {name: load, type: float, optional: true}]
    grounding: {protocol: mqtt, topic: "spBv1.0/plant/DDATA/#", format: sparkplug}
    message: {fields: {up: sparkplug.online}}
