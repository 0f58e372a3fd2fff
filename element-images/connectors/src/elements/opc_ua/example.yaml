about: Two values of a pump, over an encrypted connection.
streams:
  pump:
    fields:
      - {name: at, type: timestamp}
      - {name: heat, type: float, unit: Cel, optional: true}
      - {name: running, type: boolean, optional: true}
    adapter:
      element: opc-ua
      with:
        url: opc.tcp://plc.plant.example:4840
        certificate: {name: opc-ua, key: client.pem}
        privateKey: {name: opc-ua, key: client.key}
        serverCertificate: {name: opc-ua, key: server.der}
        nodes:
          - {field: heat, node: "nsu=urn:plant:line1;s=Pump.Temperature"}
          - {field: running, node: "ns=2;i=1002"}
steps:
  - {name: readings, stream: pump}
  - {name: end, element: log}
