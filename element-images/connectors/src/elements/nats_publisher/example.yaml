about: Publishes the readings of pumps that run dry, each on a subject such as `plant.dry.p2`.
brokers:
  site: {protocol: nats, address: "nats:4222"}
streams:
  pumps:
    key: [pump]
    fields:
      - {name: pump, type: string}
      - {name: flow, type: float, unit: L/min}
steps:
  - {name: readings, stream: pumps}
  - name: alerts
    element: nats-publisher
    where: flow < quantity("1 L/min")
    with: {broker: site, topic: plant.dry, levels: [pump]}
input:
  pumps: [{pump: p1, flow: 32}, {pump: p2, flow: 0.2}]
output:
  alerts: [{pump: p2, flow: 0.2}]
