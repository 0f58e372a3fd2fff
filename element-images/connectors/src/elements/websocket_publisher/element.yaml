apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: websocket-publisher}
spec:
  title: WebSocket publisher
  description: >-
    Connects to a WebSocket server and sends each event as one message, a text one if its format is text. Events count
    as sent once the server has answered a ping that follows them, so it gets each at least once. A WebSocket has no
    headers, so a message has no id. One at which the server hangs up ten times in a row is a dead letter.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - {name: in}
  parameters:
    - {name: broker, type: string, optional: true, description: "A Broker of `websocket`. The only one needs no naming."}
    - {name: format, type: string, default: json, description: "How an event is encoded, such as `json` or `cbor`."}
    - {name: topic, type: string, description: "The path, which is added to the address of the Broker."}
    - name: registry
      description: For `avro`, the schema registry in which the events' schema is registered, as `TOPIC-value`.
      type: record
      optional: true
      members:
        - {name: url, type: string, description: Where its API is.}
        - {name: username, type: string, optional: true, description: The user's name.}
        - {name: password, type: secret, optional: true, description: The password.}
        - {name: token, type: secret, optional: true, description: A bearer token.}
        - name: tls
          description: The certificates for an `https` URL.
          type: record
          optional: true
          members:
            - {name: ca, type: secret, optional: true, description: The authority; the public ones unless stated.}
            - {name: certificate, type: secret, optional: true, description: The client's certificate.}
            - {name: key, type: secret, optional: true, description: The private key of that certificate.}
  publishes: {protocol: websocket, topic: topic, format: format, broker: broker, registry: registry}
  groundings: {protocols: [any], formats: [any]}
