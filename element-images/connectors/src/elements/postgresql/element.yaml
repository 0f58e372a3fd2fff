apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: postgresql}
spec:
  title: PostgreSQL
  description: >-
    Inserts each event into a table, exactly once: the rows and the input's position are committed together. It creates
    the table and missing columns, with units and meanings as comments, and adds `penstock_id` and `penstock_time`. A
    row that breaks a constraint, or has a value that its column cannot hold, is a dead letter, and the others go in.
    While the server is down, or a column does not fit its field, the step waits and says why.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  delivery: exactlyOnce
  inputs:
    - {name: in}
  parameters:
    - {name: table, type: string, description: "`TABLE` or `SCHEMA.TABLE`, without quotes. Case matters."}
    - {name: url, type: string, schemes: [postgresql, postgres], optional: true, description: "The database, as `postgresql://HOST:PORT/DATABASE`."}
    - {name: urlFrom, type: secret, optional: true, description: "The same from a Secret, where it may hold the user and the password."}
    - {name: username, type: string, optional: true, description: The user to log in as.}
    - {name: password, type: secret, optional: true, description: That user's password.}
    - name: tls
      description: Connect over TLS, and verify the server. `sslmode=require` in the URL does the same.
      type: record
      optional: true
      members:
        - {name: ca, type: secret, optional: true, description: The authority that signed the server's certificate; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: "The step's own certificate, for mutual TLS."}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - {name: timeout, type: duration, default: 10s, min: 100ms, max: 50s, description: How long a transaction may take.}
  rules:
    - {atLeastOne: [url, urlFrom]}
    - {atMostOne: [url, urlFrom]}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
    - {text: table, hasForm: '([^."\x00]+\.)?[^."]+', help: "write `TABLE` or `SCHEMA.TABLE`, without quotes"}
  groundings: {protocols: [any], formats: [any]}
