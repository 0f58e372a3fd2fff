apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: kafka-publisher}
spec:
  title: Kafka publisher
  description: >-
    Publishes each event to a Kafka topic, in the same transaction as the pipeline's state.
  category: sink
  role: sink
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - name: key
          description: The fields that make a record's key; unless stated, the stream's key if it is still there.
          many: true
          optional: true
          defaultsToKey: true
  parameters:
    - {name: topic, type: string, description: "The topic. It may not start with `penstock.`."}
    - {name: format, type: string, default: json, description: "How an event is encoded, such as `json`, `avro` or `protobuf`."}
    - {name: broker, type: string, optional: true, description: A Broker; the installation's own Kafka unless stated.}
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
  publishes: {protocol: kafka, topic: topic, key: key, format: format, broker: broker, registry: registry}
  groundings: {protocols: [kafka], formats: [any]}
