apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: files}
spec:
  title: Files
  description: >-
    Writes events to Parquet, CSV or JSON-lines files, on S3 or a volume, as `FOLDER/penstock_date=DAY/ID.FORMAT`. Each
    row gains `penstock_time` and `penstock_id`. A file appears whole and never changes, and the input's position moves
    only once it is stored. Delivery is at least once: a retry finds the files of an earlier attempt and goes on behind
    them, so events repeat only if that is itself interrupted. It refuses no event; while the store is down or full, the
    step waits and says why.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - {name: in}
  parameters:
    - {name: folder, type: string, description: "Where the files go in the bucket or on the volume, such as `plant/pumps`."}
    - {name: format, oneOf: [parquet, csv, jsonl], default: parquet, description: How the files are written.}
    - {name: every, type: duration, default: 5m, min: 1s, max: 1d, description: How long an event may wait for its file.}
    - {name: maxSize, type: float, unit: MiBy, default: 32, min: 0.01, max: 256, description: "Files are written sooner once a task holds this much. They are smaller, since it is measured in memory."}
    - {name: claim, type: volumeClaim, optional: true, description: A PersistentVolumeClaim to write to.}
    - {name: bucket, type: string, optional: true, description: "Or a bucket, which must exist."}
    - {name: url, type: string, schemes: [http, https], optional: true, description: "The S3 endpoint, without the bucket, such as `https://s3.eu-west-1.amazonaws.com`."}
    - {name: region, type: string, default: us-east-1, description: The bucket's region.}
    - {name: addressing, oneOf: [path, virtualHost], default: path, description: Whether the bucket goes into the URL's path or before its host.}
    - {name: accessKey, type: secret, optional: true, description: The id of the access key.}
    - {name: secretKey, type: secret, optional: true, description: Its secret.}
    - {name: token, type: secret, optional: true, description: The session token of a temporary key.}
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
    - {atLeastOne: [claim, bucket]}
    - {atMostOne: [claim, bucket]}
    - {atMostOne: [claim, url]}
    - {ifGiven: bucket, atLeastOne: [url]}
    - {ifGiven: accessKey, atLeastOne: [secretKey]}
    - {ifGiven: secretKey, atLeastOne: [accessKey]}
    - {ifGiven: token, atLeastOne: [accessKey]}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
    - {text: bucket, hasForm: '[a-z0-9][a-z0-9._-]{1,254}', help: "use small letters, digits, `.`, `_` and `-`"}
    - when: {addressing: [virtualHost]}
      text: url
      hasForm: 'https?://[^/\[]*[a-zA-Z][a-zA-Z0-9-]*\.?(:\d+)?(/.*)?'
      help: give the host by its name, or leave `addressing` out
    - text: folder
      hasForm: '\w[\w .=-]*(/\w[\w .=-]*)*/?'
      help: write names with `/` between them, each of letters, digits, `_`, `-`, `=`, spaces and dots, and starting with a letter or a digit
  groundings: {protocols: [any], formats: [any]}
