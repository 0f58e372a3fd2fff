apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: email}
spec:
  title: E-mail
  description: >-
    Sends a plain-text e-mail for each event, at least once. A repeated one has the same `Message-ID`. The connection is
    encrypted unless `plaintext` is set. While the server cannot be reached, answers 4xx, or refuses the login, the
    sender or every recipient, the step waits. A 5xx for the message or for some recipients makes a dead letter; the
    other recipients still get the e-mail. An event older than `maxAge` and one that the `rateLimit` holds back are dead
    letters too.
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
    - name: url
      description: "The server: `smtp://HOST` for STARTTLS on port 587, or `smtps://HOST` for TLS on 465; or with `:PORT`."
      type: string
      schemes: [smtp, smtps]
    - {name: from, type: string, description: "The sender, as `ADDRESS` or `NAME <ADDRESS>`."}
    - {name: to, type: string, many: true, description: "The recipients, each written like the sender."}
    - name: subject
      description: The subject, of at most 150 characters; unless stated, the pipeline's name and the key.
      type: template
      placeholders: readable
      optional: true
    - name: text
      description: The message; unless stated, every field with its unit.
      type: template
      placeholders: readable
      optional: true
    - {name: username, type: string, optional: true, description: The name to log in with.}
    - {name: password, type: secret, optional: true, description: That user's password.}
    - name: plaintext
      description: "With `smtp://`: encrypt nothing, not even the password. The port is then 25 unless stated."
      type: boolean
      default: false
    - name: tls
      description: "Certificates, each in PEM."
      type: record
      optional: true
      members:
        - {name: ca, type: secret, optional: true, description: The server's authority; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: The client's own certificate.}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - name: timeout
      description: How long the server may take over each reply.
      type: duration
      positive: true
      max: 30s
      default: 20s
    - name: maxAge
      description: An event that happened longer ago than this is not sent.
      type: duration
      positive: true
      default: 1h
    - name: rateLimit
      description: How many messages may be sent in any period. Each pod counts for itself.
      type: record
      default: {}
      members:
        - {name: each, type: integer, min: 1, max: 100000, default: 10, description: For each member of the key.}
        - {name: total, type: integer, min: 1, max: 100000, default: 100, description: For all members together.}
        - {name: per, type: duration, positive: true, default: 10m, description: The period.}
  rules:
    - {ifGiven: username, atLeastOne: [password]}
    - {ifGiven: password, atLeastOne: [username]}
    - {text: url, hasForm: "[^@]*", help: give the user's name as `username`}
    - text: from
      hasForm: '([^<>[:cntrl:]]*<[[:word:]%+=''-]+(\.[[:word:]%+=''-]+)*@[[:alnum:]-]+(\.[[:alnum:]-]+)*>)|[[:word:]%+=''-]+(\.[[:word:]%+=''-]+)*@[[:alnum:]-]+(\.[[:alnum:]-]+)*'
      help: write `shift@plant.example` or `Night shift <shift@plant.example>`
    - text: to
      hasForm: '([^<>[:cntrl:]]*<[[:word:]%+=''-]+(\.[[:word:]%+=''-]+)*@[[:alnum:]-]+(\.[[:alnum:]-]+)*>)|[[:word:]%+=''-]+(\.[[:word:]%+=''-]+)*@[[:alnum:]-]+(\.[[:alnum:]-]+)*'
      help: write `shift@plant.example` or `Night shift <shift@plant.example>`, and several as a list
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
  groundings: {protocols: [any], formats: [any]}
