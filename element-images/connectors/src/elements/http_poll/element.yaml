apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: http-poll}
spec:
  title: HTTP polling
  description: >-
    Feeds a stream with the replies to a GET, made at its start and then at an interval. Each reply with a 2xx status and
    a body is one message; one over 990,000 bytes is a dead letter. After any other reply but 304, or none, `Healthy`
    says why, and it tries again after 1, 2, 4 seconds and so on, up to the interval or 9 minutes, but never before a
    `Retry-After`. Redirects and further pages are not followed. What the server held only between two polls is not seen.
  category: source
  role: source
  image: penstock-connectors
  contract: native
  parameters:
    - {name: url, type: string, schemes: [http, https], optional: true, description: What to fetch.}
    - {name: urlFrom, type: secret, optional: true, description: "The URL, if it is a secret."}
    - {name: interval, type: duration, min: 100ms, max: 7d, default: 1m, keepsState: true, description: The time from one request to the next.}
    - name: onlyChanges
      description: >-
        Passes over a reply that equals the one before, also across restarts. The server is spared sending it, if it
        gives an `ETag` or `Last-Modified`.
      type: boolean
      default: false
    - name: headers
      description: More headers for each request.
      type: record
      many: true
      optional: true
      keepsState: true
      members:
        - {name: name, type: string, unique: true, description: The header's name.}
        - {name: value, type: string, optional: true, description: Its value.}
        - {name: valueFrom, type: secret, optional: true, description: "Its value, if that is a secret."}
    - {name: username, type: string, optional: true, keepsState: true, description: The user's name for basic authentication.}
    - {name: password, type: secret, optional: true, keepsState: true, description: That user's password.}
    - {name: token, type: secret, optional: true, keepsState: true, description: A bearer token.}
    - name: tls
      description: "Certificates, each in PEM."
      type: record
      optional: true
      keepsState: true
      members:
        - {name: ca, type: secret, optional: true, description: The server's authority; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: The client's own certificate.}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - {name: timeout, type: duration, positive: true, max: 50s, default: 10s, keepsState: true, description: How long a request may take.}
  rules:
    - {atLeastOne: [url, urlFrom], atMostOne: [url, urlFrom]}
    - {forEach: headers, atLeastOne: [headers.value, headers.valueFrom], atMostOne: [headers.value, headers.valueFrom]}
    - {forEach: headers, text: headers.name, hasForm: "[A-Za-z0-9_.-]+", help: "use letters, digits and dashes"}
    - {forEach: headers, text: headers.value, hasForm: "[ -~]*", help: write one line of ASCII}
    - {atMostOne: [username, token]}
    - {ifGiven: password, atLeastOne: [username]}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
  state: {}
  outputs:
    - {name: out, strategy: custom, description: Messages for the stream that it feeds.}
  groundings: {protocols: [kafka], formats: [any]}
