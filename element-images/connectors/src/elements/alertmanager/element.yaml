apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: alertmanager}
spec:
  title: Alertmanager
  description: >-
    Fires an alert for each event, at least once. Events with the same labels renew one alert, which ends `resolveAfter`
    after the last of them, or at an event that meets `resolveWhen`. While Alertmanager cannot be reached, the step
    waits. An alert that it refuses, an event older than `maxAge` and one that the `rateLimit` holds back are dead
    letters; an event that resolves is never held back. Alertmanager forgets its alerts when it restarts, and has them
    again with their next events.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - name: in
      fields:
        - name: key
          description: The fields that become labels, so that each member has its own alert; unless stated, the stream's key.
          many: true
          optional: true
          defaultsToKey: true
  parameters:
    - {name: url, type: string, schemes: [http, https], optional: true, description: "Alertmanager's URL, without `/api/v2`."}
    - {name: urlFrom, type: secret, optional: true, description: "The URL, if it is a secret."}
    - {name: alertname, type: string, optional: true, description: The alert's name; the step's unless stated.}
    - name: labels
      description: "More labels, beside `alertname`, `namespace`, `pipeline` and the key."
      type: record
      many: true
      optional: true
      members:
        - {name: name, type: string, unique: true, description: Its name.}
        - {name: value, type: template, description: Its value. Each other value is another alert.}
    - name: title
      description: The annotation `summary`, of at most 150 characters; unless stated, the pipeline's name and the key.
      type: template
      placeholders: readable
      optional: true
    - name: text
      description: The annotation `description`; unless stated, every field with its unit.
      type: template
      placeholders: readable
      optional: true
    - name: annotations
      description: More annotations.
      type: record
      many: true
      optional: true
      members:
        - {name: name, type: string, unique: true, description: Its name.}
        - {name: value, type: template, placeholders: readable, description: Its text.}
    - name: resolveAfter
      description: How long an alert fires after its last event was sent.
      type: duration
      positive: true
      default: 15m
    - {name: resolveWhen, type: expression, gives: boolean, optional: true, description: Such an event ends its alert.}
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
      default: 1h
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
    - {text: alertname, hasForm: ".+", help: give the alert a name}
    - {forEach: labels, text: labels.name, hasForm: "[A-Za-z][[:word:]]*", help: "use letters, digits and `_`"}
    - {forEach: annotations, text: annotations.name, hasForm: "[A-Za-z][[:word:]]*", help: "use letters, digits and `_`"}
    - {atMostOne: [username, token]}
    - {ifGiven: password, atLeastOne: [username]}
    - {forEach: headers, atLeastOne: [headers.value, headers.valueFrom], atMostOne: [headers.value, headers.valueFrom]}
    - {forEach: headers, text: headers.name, hasForm: "[A-Za-z0-9_.-]+", help: "use letters, digits and dashes"}
    - {forEach: headers, text: headers.value, hasForm: "[ -~]*", help: write one line of ASCII}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
  groundings: {protocols: [any], formats: [any]}
