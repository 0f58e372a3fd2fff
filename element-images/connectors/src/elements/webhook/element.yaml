apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: webhook}
spec:
  title: Webhook
  description: >-
    Sends each event in an HTTP request of its own, at least once and in the order of its partition. A repeated request
    has the same `Idempotency-Key`. Any 2xx counts as delivered. While the server cannot be reached, turns the login or
    the URL down, or is busy, the step waits and honours `Retry-After`. Any other 4xx, a 500 ten times in a row, an
    event older than `maxAge` and one that the `rateLimit` holds back are dead letters. Redirects are not followed.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - name: in
      fields:
        - name: key
          description: The fields that tell members apart, for the rate limit; unless stated, the stream's key.
          many: true
          optional: true
          defaultsToKey: true
  parameters:
    - {name: url, type: string, schemes: [http, https], optional: true, description: Where the requests go.}
    - {name: urlFrom, type: secret, optional: true, description: "The URL, if it is a secret."}
    - {name: method, oneOf: [POST, PUT, PATCH], default: POST, description: The requests' method.}
    - name: format
      description: How the event is written in the body; `json` unless stated.
      oneOf: [json, xml, csv, avro, protobuf, thrift, thrift-compact, cbor, msgpack, jsonld, turtle]
      optional: true
    - name: text
      description: A plain text to send in place of the event.
      type: template
      placeholders: readable
      optional: true
    - {name: username, type: string, optional: true, description: The user's name for basic authentication.}
    - {name: password, type: secret, optional: true, description: That user's password.}
    - {name: token, type: secret, optional: true, description: A bearer token.}
    - name: headers
      description: More headers for each request.
      type: record
      many: true
      optional: true
      members:
        - {name: name, type: string, unique: true, description: The header's name.}
        - {name: value, type: string, optional: true, description: Its value.}
        - {name: valueFrom, type: secret, optional: true, description: "Its value, if that is a secret."}
    - name: signingKey
      description: Signs each request with HMAC-SHA256, in the headers of the Standard Webhooks specification.
      type: secret
      optional: true
    - name: tls
      description: "Certificates, each in PEM."
      type: record
      optional: true
      members:
        - {name: ca, type: secret, optional: true, description: The server's authority; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: The client's own certificate.}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - {name: timeout, type: duration, positive: true, max: 50s, default: 10s, description: How long a request may take.}
    - name: maxAge
      description: An event that happened longer ago than this is not sent.
      type: duration
      positive: true
      optional: true
    - name: rateLimit
      description: How many messages may be sent in any period. Each pod counts for itself.
      type: record
      optional: true
      members:
        - {name: each, type: integer, min: 1, max: 100000, default: 10, description: For each member of the key.}
        - {name: total, type: integer, min: 1, max: 100000, default: 100, description: For all members together.}
        - {name: per, type: duration, positive: true, default: 10m, description: The period.}
  rules:
    - {atLeastOne: [url, urlFrom], atMostOne: [url, urlFrom]}
    - {atMostOne: [format, text]}
    - {atMostOne: [username, token]}
    - {ifGiven: password, atLeastOne: [username]}
    - {forEach: headers, atLeastOne: [headers.value, headers.valueFrom], atMostOne: [headers.value, headers.valueFrom]}
    - {forEach: headers, text: headers.name, hasForm: "[A-Za-z0-9_.-]+", help: "use letters, digits and dashes"}
    - {forEach: headers, text: headers.value, hasForm: "[ -~]*", help: write one line of ASCII}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
  groundings: {protocols: [any], formats: [any]}
