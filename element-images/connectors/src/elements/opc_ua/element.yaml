apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: opc-ua}
spec:
  title: OPC UA
  description: >-
    Feeds a stream by subscribing to the nodes of an OPC UA server. Each change gives an event of the latest values,
    dated by its source timestamp. A value whose status is not good is null. One in another engineering unit than its
    field's is converted. A node that is missing, or whose type or unit does not fit, is null and named in `Healthy`,
    while the others go on. The server is asked to queue 1,000 changes of each node, which are fetched after a broken
    connection of up to a minute. After a longer one, or a restart of the server or the pod, the stream goes on from
    the current values, and its last event may come twice. `penstock infer opc.tcp://HOST:PORT` writes such a stream.
  category: source
  role: source
  image: penstock-connectors
  contract: native
  parameters:
    - name: url
      description: The server, as `opc.tcp://HOST:PORT/PATH`. It is used whatever address the server advertises.
      type: string
      schemes: [opc.tcp]
    - name: nodes
      description: The node of each field.
      type: record
      many: true
      members:
        - {name: field, type: field, unique: true, description: A field of the stream.}
        - name: node
          description: Its id, as `ns=2;s=Pump.Flow`, or `nsu=URI;s=Pump.Flow`, which outlasts a renumbering of the namespaces.
          type: string
        - name: deadband
          description: >-
            The server is asked to report only a value that is further than this from the last one it reported. If it
            refuses, or is found to miss a slow drift, every change is taken.
          type: float
          unitOf: nodes.field
          difference: true
          positive: true
          optional: true
    - name: samplingInterval
      description: How often the server looks for a change. `0s` is as often as it can.
      type: duration
      max: 1h
      default: 100ms
    - {name: username, type: string, optional: true, description: "The user to log in as; without one, anonymous."}
    - {name: password, type: secret, optional: true, description: That user's password.}
    - name: certificate
      description: The client's own certificate, in PEM or DER, with a URI among its alternative names. Without one, messages are neither signed nor encrypted.
      type: secret
      optional: true
    - {name: privateKey, type: secret, optional: true, description: "That certificate's RSA key, in PEM."}
    - name: serverCertificate
      description: The certificate that the server must show, in PEM or DER. PEM may hold several, for a renewal.
      type: secret
      optional: true
    - name: security
      description: What the certificates are used for; `signAndEncrypt` unless stated.
      oneOf: [sign, signAndEncrypt]
      optional: true
  rules:
    - {text: url, hasForm: "[^/]*//[^/@]+(/.*)?", help: "write `opc.tcp://HOST:PORT`, and give a user as `username`"}
    - forEach: nodes
      text: nodes.node
      hasForm: "(ns=[0-9]{1,5};|nsu=[^;]+;)?(i=[0-9]{1,10}|s=.+|g=[0-9a-fA-F-]{36}|b=[0-9a-zA-Z+/=]+)"
      help: write a node's id, such as `ns=2;s=Pump.Flow`, `ns=3;i=1001` or `nsu=URI;s=Pump.Flow`
    - forEach: nodes
      field: nodes.field
      types: [boolean, integer, float, string, timestamp, list]
      help: give each field of an object a node of its own
    - {forEach: nodes, ifGiven: nodes.deadband, field: nodes.field, types: [integer, float]}
    - {supplies: nodes.field, help: "give each a node, or mark it `optional`"}
    - {ifGiven: password, atLeastOne: [username]}
    - {ifGiven: security, atLeastOne: [certificate]}
    - {ifGiven: certificate, atLeastOne: [privateKey]}
    - {ifGiven: privateKey, atLeastOne: [serverCertificate]}
    - {ifGiven: serverCertificate, atLeastOne: [certificate]}
  applies: {projection: nodes.field, deadband: nodes.deadband, sampling: samplingInterval, onChange: true}
  outputs:
    - {name: out, strategy: custom, description: Events with the fields of the stream that it feeds.}
  groundings: {protocols: [kafka], formats: [json]}
