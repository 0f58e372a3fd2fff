apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: elasticsearch}
spec:
  title: Elasticsearch and OpenSearch
  description: >-
    Stores each event as a document, with the event's id as `_id` and its time as `@timestamp`. Delivery is at least
    once, and an index ignores the repeat of a document that it has. It creates the index, and maps the fields that are
    missing. Of a bulk request, only the documents that the server put off are sent again, after any wait that it asks
    for. A document that does not fit the mapping, or is too large by itself, is a dead letter.
    While the index has a field in another unit, the step waits and says why.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - {name: in}
  parameters:
    - {name: url, type: string, schemes: [http, https], description: "The server, such as `https://search:9200`."}
    - {name: index, type: string, description: "An index, an alias or a data stream."}
    - {name: username, type: string, optional: true, description: The user to log in as.}
    - {name: password, type: secret, optional: true, description: That user's password.}
    - {name: apiKey, type: secret, optional: true, description: "An API key, in its encoded form."}
    - {name: token, type: secret, optional: true, description: A bearer token.}
    - name: tls
      description: The certificates for an `https` URL.
      type: record
      optional: true
      members:
        - {name: ca, type: secret, optional: true, description: The authority that signed the server's certificate; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: "The step's own certificate, for mutual TLS."}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - {name: timeout, type: duration, default: 30s, min: 100ms, max: 50s, description: How long a request may take.}
  rules:
    - {atMostOne: [username, apiKey, token]}
    - {ifGiven: password, atLeastOne: [username]}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
    - text: index
      hasForm: '[a-z0-9][a-z0-9._+-]{0,254}'
      help: use small letters, digits, `.`, `_`, `+` and `-`, and start with a letter or a digit
  groundings: {protocols: [any], formats: [any]}
