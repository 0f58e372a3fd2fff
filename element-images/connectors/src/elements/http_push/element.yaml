apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: http-push}
spec:
  title: HTTP push
  description: >-
    Feeds a stream with the bodies that devices POST or PUT to its Service, on port 8090. It answers 200 only once
    Kafka has the message. After 429, 503 or no answer the sender must try again, and the message may then come twice.
    A wrong token gets 401, and a body over 900,000 bytes 413. Bodies are not decoded before the answer: one that does
    not fit the stream is a dead letter of each pipeline. The stream's `message` can take fields from the path's levels
    and from headers; credentials, cookies and the query are not kept.
  category: source
  role: source
  image: penstock-connectors
  contract: native
  listens: {port: 8090}
  parameters:
    - {name: token, type: secret, description: "What senders must give, as `Authorization: Bearer TOKEN`."}
    - name: tls
      description: With these it speaks HTTPS. Each is in PEM.
      type: record
      optional: true
      members:
        - {name: certificate, type: secret, description: The server's certificate.}
        - {name: key, type: secret, description: The private key of that certificate.}
        - {name: ca, type: secret, optional: true, description: Senders must also show a certificate from this authority.}
  outputs:
    - {name: out, strategy: custom, description: Messages for the stream that it feeds.}
  groundings: {protocols: [kafka], formats: [any]}
