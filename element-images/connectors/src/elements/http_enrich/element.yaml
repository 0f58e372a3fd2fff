apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: http-enrich}
spec:
  title: HTTP lookup
  description: >-
    Adds values from the JSON that an HTTP service gives for a GET of each event's URL. It asks about one event at a
    time, and remembers answers, also that a thing is unknown. While the service cannot be reached, is too slow, is busy
    or turns the login down, the step waits, and no event is lost. Any other 4xx, a 500 or no JSON ten times in a row,
    and a value of the wrong type make a dead letter. An event that is read again after a failure gets the answer of
    that moment.
  category: enrich
  role: processor
  image: penstock-connectors
  contract: native
  inputs:
    - {name: in}
  parameters:
    - name: url
      description: "Such as `https://HOST/pumps/{pump}`. Values are percent-encoded, and cannot be part of the server's name."
      type: template
      placeholders: url
    - name: add
      description: The fields to add.
      type: record
      many: true
      members:
        - {name: name, type: string, unique: true, description: The name of the new field.}
        - name: path
          description: "Where the reply has it, such as `limits.0.max`, or `.` for the whole reply; `name` unless stated."
          type: string
          optional: true
        - {name: type, oneOf: [boolean, integer, float, string, timestamp], description: The field's type.}
        - {name: unit, type: unit, optional: true, description: The unit in which the service gives it.}
        - {name: means, type: term, optional: true, description: What it means.}
        - {name: optional, type: boolean, default: false, description: "If the reply lacks it, it is null."}
    - {name: cacheFor, type: duration, default: 5m, description: "How long an answer is used again; `0s` for not at all."}
    - name: cacheSize
      description: How many answers each task remembers.
      type: integer
      min: 1
      max: 1000000
      default: 10000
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
  rules:
    - {atMostOne: [username, token]}
    - {ifGiven: password, atLeastOne: [username]}
    - {forEach: headers, atLeastOne: [headers.value, headers.valueFrom], atMostOne: [headers.value, headers.valueFrom]}
    - {forEach: headers, text: headers.name, hasForm: "[A-Za-z0-9_.-]+", help: "use letters, digits and dashes"}
    - {forEach: headers, text: headers.value, hasForm: "[ -~]*", help: write one line of ASCII}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
  outputs:
    - name: out
      description: Each event about a known thing, with the added fields.
      strategy: append
      emits: atMostOne
      fields:
        - forEach: [add]
          name: "{add.name}"
          type: "{add.type}"
          unit: "{add.unit}"
          means: "{add.means}"
          optionalWhen: {add.optional: [true]}
    - name: rejected
      description: >-
        The events for which the service answers 404, 410 or 204, or lacks a value that is not optional; and those with a
        null or an empty text for the URL.
      strategy: keep
      emits: atMostOne
  groundings: {protocols: [any], formats: [any]}
