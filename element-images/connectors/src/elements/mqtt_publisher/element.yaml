apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: mqtt-publisher}
spec:
  title: MQTT publisher
  description: >-
    Publishes each event to an MQTT topic, at least once with QoS 1. In MQTT 5 a message has the id of its event in the
    user property `penstock-id`, and one that the broker refuses for good (too large, not authorised) is a dead letter.
    In 3.1.1 that goes for one at which the broker hangs up ten times in a row; one that it drops silently is lost.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - name: in
      fields:
        - name: levels
          description: >-
            Fields whose values are added to the topic, each as one level. What would split a level or be a wildcard is
            percent-encoded, and an event with an empty value is a dead letter.
          type: scalar
          many: true
          optional: true
  parameters:
    - {name: broker, type: string, optional: true, description: "A Broker of `mqtt`. The only one needs no naming."}
    - {name: format, type: string, default: json, description: "How an event is encoded, such as `json` or `cbor`."}
    - {name: topic, type: string, description: "The topic, without wildcards."}
    - name: qos
      oneOf: [0, 1]
      default: 1
      description: With 1 the broker acknowledges each message. With 0 it is only known to have read it.
    - {name: retain, type: boolean, default: false, description: The broker keeps each topic's last message.}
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
  publishes: {protocol: mqtt, topic: topic, format: format, broker: broker, registry: registry}
  groundings: {protocols: [any], formats: [any]}
