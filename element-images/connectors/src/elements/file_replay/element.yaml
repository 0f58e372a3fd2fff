apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: file-replay}
spec:
  title: File replay
  description: >-
    Feeds a stream with the rows of a CSV or JSON file, which is read as `penstock run` reads it, also through gzip. Each
    row comes exactly once, across restarts too. A file that has grown is read on; one whose replayed rows have changed
    starts again. A row that cannot be cut into cells is a dead letter of the adapter, and one whose values do not fit
    is one of each pipeline that uses them. `Healthy` says why if the file is missing or cannot be read. A file from a
    URL is fetched once for each start of the pod, and may have 16 MiB before it is unpacked.
  category: source
  role: source
  image: penstock-connectors
  contract: native
  parameters:
    - {name: configMap, type: configMap, optional: true, description: The ConfigMap that holds the file.}
    - {name: claim, type: volumeClaim, optional: true, description: The PersistentVolumeClaim that holds the file.}
    - {name: file, type: string, optional: true, description: "The file's key in the ConfigMap, or its path on the volume."}
    - {name: url, type: string, schemes: [http, https], optional: true, description: Where to fetch the file instead.}
    - {name: urlFrom, type: secret, optional: true, description: "The URL, if it is a secret."}
    - name: speed
      description: >-
        Goes by the rows' times, this many times as fast; 1 is real time. A stream without a time field goes by its
        `frequency`, or 1 Hz. Unless stated, as fast as possible.
      type: float
      min: 0.001
      optional: true
      keepsState: true
    - {name: loop, type: boolean, default: false, keepsState: true, description: Starts again at the end of the file.}
    - name: shiftToNow
      description: Puts the moment at which a row is replayed into the stream's time field.
      type: boolean
      default: false
      keepsState: true
    - {name: fileFormat, oneOf: [csv, jsonl, json], optional: true, description: "The file's format, if its name does not tell it."}
    - {name: separator, type: string, optional: true, description: "What stands between a table's cells: one character, or `tab`."}
    - {name: decimal, oneOf: [point, comma], optional: true, description: The decimal sign of a table's numbers.}
    - name: encoding
      description: The encoding of a file without a byte-order mark.
      oneOf: [utf-8, utf-16le, utf-16be, windows-874, windows-1250, windows-1251, windows-1252, windows-1253, windows-1254,
        windows-1255, windows-1256, windows-1257, windows-1258, iso-8859-2, iso-8859-5, iso-8859-7, iso-8859-15, koi8-r,
        shift_jis, euc-jp, euc-kr, gbk, gb18030, big5]
      optional: true
    - {name: noHeader, type: boolean, default: false, description: Takes no row of a table for its header.}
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
  rules:
    - {atLeastOne: [configMap, claim, url, urlFrom], atMostOne: [configMap, claim, url, urlFrom]}
    - {ifGiven: configMap, atLeastOne: [file]}
    - {ifGiven: claim, atLeastOne: [file]}
    - {ifGiven: file, atMostOne: [file, url, urlFrom]}
    - text: file
      hasForm: '\.?[^/.][^/]*(/\.?[^/.][^/]*)*'
      help: write a path inside the volume, such as `exports/pump.csv`
    - {text: separator, hasForm: '[^"\r\n]|tab', help: "give one character, or `tab`"}
    - {when: {loop: [true]}, atLeastOne: [speed], help: a loop at full speed would fill Kafka}
    - {atMostOne: [username, token]}
    - {ifGiven: password, atLeastOne: [username]}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
  state: {}
  outputs:
    - {name: out, strategy: custom, description: Events with the fields of the stream that it feeds.}
  groundings: {protocols: [kafka], formats: [json]}
