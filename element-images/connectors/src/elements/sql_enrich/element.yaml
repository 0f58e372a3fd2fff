apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: sql-enrich}
spec:
  title: SQL lookup
  description: >-
    Adds the columns of the row that a query on PostgreSQL finds for each event. The event's fields are bound as
    parameters, never written into the query, which runs in a read-only transaction. Answers are cached, also that there
    is no row. While the server is down or slower than `timeout`, the step waits and says why. An event is a dead letter
    if the server refuses one of its values, or the query finds several rows, or the row does not fit `add`.
  category: enrich
  role: processor
  image: penstock-connectors
  contract: native
  inputs:
    - name: in
      fields:
        - {name: fields, type: scalar, many: true, optional: true, defaultsToKey: true, description: "The fields that `$1`, `$2` and so on stand for; the stream's key unless stated."}
  parameters:
    - {name: query, type: string, description: "One SELECT, such as `SELECT site FROM pumps WHERE tag = $1`."}
    - name: add
      description: The fields to add.
      type: record
      many: true
      members:
        - {name: name, type: string, unique: true, description: The name of the new field.}
        - {name: column, type: string, optional: true, description: The query's column that holds it; the one of that name unless stated.}
        - {name: type, oneOf: [boolean, integer, float, string, timestamp], description: The field's type.}
        - {name: unit, type: unit, optional: true, description: The unit in which the database has it.}
        - {name: means, type: term, optional: true, description: What it means.}
        - {name: optional, type: boolean, default: false, description: "It may be null. Otherwise a null sends the event to `rejected`."}
    - {name: cacheFor, type: duration, default: 5m, description: How long an answer is used again; `0s` asks for each event.}
    - {name: cacheSize, type: integer, default: 10000, min: 1, max: 1000000, description: The most answers that a task keeps.}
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
    - {name: timeout, type: duration, default: 10s, min: 100ms, max: 50s, description: How long a query may take.}
  rules:
    - {atLeastOne: [url, urlFrom]}
    - {atMostOne: [url, urlFrom]}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
  outputs:
    - name: out
      description: Each event for which there is a row, with its columns.
      strategy: append
      emits: atMostOne
      fields:
        - {forEach: [add], name: "{add.name}", type: "{add.type}", means: "{add.means}", unit: "{add.unit}", optionalWhen: {add.optional: [true]}}
    - {name: rejected, strategy: keep, emits: atMostOne, description: "The events for which there is no row, or that have a null in `fields`."}
  groundings: {protocols: [any], formats: [any]}
