apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: nats-publisher}
spec:
  title: NATS publisher
  description: >-
    Publishes each event to a NATS subject, at least once, with its id in the headers `Nats-Msg-Id` and `penstock-id`.
    Where a JetStream stream covers the subject, it waits until that has stored the message, and the stream drops a
    repeat within its duplicate window. Elsewhere only those who listen at that moment get it. A message that is too
    large, or whose subject is forbidden, is a dead letter.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - name: in
      fields:
        - name: levels
          description: >-
            Fields whose values are added to the subject, each as one level. What would split a level or be a wildcard is
            percent-encoded, and an event with an empty value is a dead letter.
          type: scalar
          many: true
          optional: true
  parameters:
    - {name: broker, type: string, optional: true, description: "A Broker of `nats`. The only one needs no naming."}
    - {name: format, type: string, default: json, description: "How an event is encoded, such as `json` or `cbor`."}
    - {name: topic, type: string, description: "The subject, without wildcards."}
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
  publishes: {protocol: nats, topic: topic, format: format, broker: broker, registry: registry}
  groundings: {protocols: [any], formats: [any]}
