apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: modbus}
spec:
  title: Modbus TCP
  description: >-
    Feeds a stream by polling a Modbus TCP device, with one event for each poll, dated when it began. It only reads.
    Addresses that touch are fetched together, up to 125 registers or 2,000 bits. A value that the device refuses is
    null, and `Healthy` names it with the exception, while the others go on. NaN is null too. Modbus keeps no history,
    so there are no events for the time in which the device, Kafka or the pod is down; no event comes twice.
  category: source
  role: source
  image: penstock-connectors
  contract: native
  parameters:
    - {name: host, type: string, description: The name or IP address of the device or its gateway.}
    - {name: port, type: integer, min: 1, max: 65535, default: 502, description: Its TCP port.}
    - {name: unitId, type: integer, min: 0, max: 255, default: 1, description: "The unit, also called the slave address."}
    - {name: interval, type: duration, min: 10ms, max: 1d, default: 1s, description: The time from one poll to the next.}
    - {name: timeout, type: duration, min: 10ms, max: 20s, default: 5s, description: How long one request may take.}
    - name: wordOrder
      description: Which word of a 32-bit or 64-bit value has the lower address. Manuals say ABCD for `highFirst`, and CDAB for `lowFirst`.
      oneOf: [highFirst, lowFirst]
      default: highFirst
    - name: registers
      description: Where each field's value is. Addresses count from 0, so a manual's 40001 is holding register 0.
      type: record
      many: true
      members:
        - {name: field, type: field, unique: true, description: A field of the stream.}
        - {name: holdingRegister, type: integer, min: 0, max: 65535, optional: true, description: Read with function 3.}
        - {name: inputRegister, type: integer, min: 0, max: 65535, optional: true, description: Read with function 4.}
        - {name: coil, type: integer, min: 0, max: 65535, optional: true, description: Read with function 1.}
        - {name: discreteInput, type: integer, min: 0, max: 65535, optional: true, description: Read with function 2.}
        - name: type
          description: The number that starts at the register.
          oneOf: [int16, uint16, int32, uint32, int64, uint64, float32, float64]
          optional: true
        - {name: bit, type: integer, min: 0, max: 15, optional: true, description: "In place of `type`: one bit of the register. 0 is the lowest."}
        - {name: scale, type: float, optional: true, description: The number is multiplied by this.}
        - {name: offset, type: float, optional: true, description: "Then this is added, which gives the value in the field's unit."}
        - {name: wordOrder, oneOf: [highFirst, lowFirst], optional: true, description: For this value alone.}
  rules:
    - {text: host, hasForm: '[A-Za-z0-9_.-]+|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*', help: "write only a name or an IP address, and give the port as `port`"}
    - {supplies: registers.field, help: "give each a register, or mark it `optional`"}
    - forEach: registers
      atLeastOne: [registers.holdingRegister, registers.inputRegister, registers.coil, registers.discreteInput]
      atMostOne: [registers.holdingRegister, registers.inputRegister, registers.coil, registers.discreteInput]
    - {forEach: registers, ifGiven: registers.holdingRegister, atLeastOne: [registers.type, registers.bit]}
    - {forEach: registers, ifGiven: registers.inputRegister, atLeastOne: [registers.type, registers.bit]}
    - {forEach: registers, atMostOne: [registers.coil, registers.type, registers.bit]}
    - {forEach: registers, ifGiven: registers.discreteInput, atMostOne: [registers.discreteInput, registers.type, registers.bit]}
    - {forEach: registers, ifGiven: registers.coil, field: registers.field, types: [boolean]}
    - {forEach: registers, ifGiven: registers.discreteInput, field: registers.field, types: [boolean]}
    - {forEach: registers, ifGiven: registers.bit, field: registers.field, types: [boolean]}
    - {forEach: registers, when: {registers.type: [int16, uint16, int32, uint32, int64, uint64]}, field: registers.field, types: [integer, float]}
    - {forEach: registers, when: {registers.type: [float32, float64]}, field: registers.field, types: [float]}
    - {forEach: registers, ifGiven: registers.scale, field: registers.field, types: [float]}
    - {forEach: registers, ifGiven: registers.offset, field: registers.field, types: [float]}
  applies: {projection: registers.field, sampling: interval}
  outputs:
    - {name: out, strategy: custom, description: Events with the fields of the stream that it feeds.}
  groundings: {protocols: [kafka], formats: [json]}
