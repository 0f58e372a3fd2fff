about: Puts the readings of pumps that run dry on a queue.
brokers:
  site: {protocol: jms, address: "amqp://activemq:5672"}
streams:
  pumps:
    key: [pump]
    fields:
      - {name: pump, type: string}
      - {name: flow, type: float, unit: L/min}
steps:
  - {name: readings, stream: pumps}
  - name: alerts
    element: jms-publisher
    where: flow < quantity("1 L/min")
    with: {broker: site, topic: "queue://plant.dry"}
input:
  pumps: [{pump: p1, flow: 32}, {pump: p2, flow: 0.2}]
output:
  alerts: [{pump: p2, flow: 0.2}]
