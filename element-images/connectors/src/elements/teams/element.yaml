apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: teams}
spec:
  title: Microsoft Teams
  description: >-
    Posts an Adaptive Card for each event to the webhook of a Teams workflow, at least once: Teams cannot tell a retry
    from a new message. Title and text are plain text, so no value can mention anybody or add markup, and the text is
    cut at 3,000 characters. While Teams cannot be reached, is busy or does not know the URL, the step waits. A message
    that Teams refuses, an event older than `maxAge` and one that the `rateLimit` holds back are dead letters. A
    workflow answers before it runs, so a failure inside it shows only in its own history. It was tested against a
    stand-in, and not against Teams itself.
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
    - {name: urlFrom, type: secret, description: The URL of the workflow's trigger.}
    - name: title
      description: The first line, of at most 150 characters; unless stated, the pipeline's name and the key.
      type: template
      placeholders: readable
      optional: true
    - name: text
      description: The message; unless stated, every field with its unit.
      type: template
      placeholders: readable
      optional: true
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
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
  groundings: {protocols: [any], formats: [any]}
