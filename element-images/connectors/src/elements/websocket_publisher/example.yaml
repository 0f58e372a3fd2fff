about: Sends the readings of pumps that run dry to `wss://board.example/plant/dry`.
brokers:
  site: {protocol: websocket, address: "wss://board.example"}
streams:
  pumps:
    key: [pump]
    fields:
      - {name: pump, type: string}
      - {name: flow, type: float, unit: L/min}
steps:
  - {name: readings, stream: pumps}
  - name: alerts
    element: websocket-publisher
    where: flow < quantity("1 L/min")
    with: {broker: site, topic: plant/dry}
input:
  pumps: [{pump: p1, flow: 32}, {pump: p2, flow: 0.2}]
output:
  alerts: [{pump: p2, flow: 0.2}]
