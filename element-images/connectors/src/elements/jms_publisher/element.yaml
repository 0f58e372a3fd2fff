apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: jms-publisher}
spec:
  title: JMS publisher
  description: >-
    Sends each event to a JMS queue or topic over AMQP 1.0, at least once, as a persistent message with the id of its
    event in the property `penstock-id`. A text format makes a TextMessage, and any other a BytesMessage. A message that
    the broker refuses for good, or at which it hangs up ten times in a row, is a dead letter. The AMQP connector of
    ActiveMQ Classic needs `transport.transformer=jms`, or JMS consumers get the raw bytes of AMQP.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - {name: in}
  parameters:
    - {name: broker, type: string, optional: true, description: "A Broker of `jms`. The only one needs no naming."}
    - {name: format, type: string, default: json, description: "How an event is encoded, such as `json` or `cbor`."}
    - {name: topic, type: string, description: "`queue://NAME` or `topic://NAME`. A bare name is a queue."}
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
  publishes: {protocol: jms, topic: topic, format: format, broker: broker, registry: registry}
  groundings: {protocols: [any], formats: [any]}
