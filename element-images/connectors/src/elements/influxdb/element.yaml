apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: influxdb}
spec:
  title: InfluxDB
  description: >-
    Writes each event as a point in line protocol, at its time in nanoseconds, with its id in the field `penstock_id`.
    Delivery is at least once, and a repeat changes nothing. InfluxDB merges points that have the same tags and time, so
    the tags must tell such events apart. A point that the server drops, such as one with a conflicting type or beyond
    the retention, is a dead letter, and the others go in.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - name: in
      fields:
        - {name: tags, type: scalar, many: true, optional: true, defaultsToKey: true, description: The fields that become tags; the stream's key unless stated.}
  parameters:
    - {name: url, type: string, schemes: [http, https], description: "The server, such as `http://influxdb:8086`."}
    - {name: measurement, type: string, description: The name of the points' measurement.}
    - {name: database, type: string, optional: true, description: "For InfluxDB 1: the database, which must exist."}
    - {name: retentionPolicy, type: string, optional: true, description: Its retention policy; the default one unless stated.}
    - {name: bucket, type: string, optional: true, description: "For InfluxDB 2 and later: the bucket, which must exist."}
    - {name: org, type: string, optional: true, description: The organisation that owns it.}
    - {name: username, type: string, optional: true, description: The user to log in as.}
    - {name: password, type: secret, optional: true, description: That user's password.}
    - {name: token, type: secret, optional: true, description: An API token.}
    - name: tls
      description: The certificates for an `https` URL.
      type: record
      optional: true
      members:
        - {name: ca, type: secret, optional: true, description: The authority that signed the server's certificate; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: "The step's own certificate, for mutual TLS."}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - {name: timeout, type: duration, default: 10s, min: 100ms, max: 50s, description: How long a request may take.}
  rules:
    - {atLeastOne: [database, bucket]}
    - {atMostOne: [database, bucket]}
    - {ifGiven: bucket, atLeastOne: [org]}
    - {ifGiven: org, atLeastOne: [bucket]}
    - {ifGiven: retentionPolicy, atLeastOne: [database]}
    - {atMostOne: [username, token]}
    - {ifGiven: password, atLeastOne: [username]}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
    - text: measurement
      hasForm: '[^_#\\"=\x00-\x1f][^\\"=\x00-\x1f]*'
      help: leave out backslashes, quotes, `=` and line breaks, and start with neither `_` nor `#`
  groundings: {protocols: [any], formats: [any]}
