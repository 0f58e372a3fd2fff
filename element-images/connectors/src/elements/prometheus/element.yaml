apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: prometheus}
spec:
  title: Prometheus gauges
  description: >-
    Serves the latest values as gauges, on port 9464 at `/metrics`, each named `PREFIX_FIELD_UNIT`. It is no archive:
    Prometheus sees only what is there when it scrapes, and a restarted pod shows a series again with its next event. An
    event that is older than the one shown changes nothing. One that would exceed `maxSeries` is a dead letter.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  listens: {port: 9464, metrics: true}
  inputs:
    - name: in
      fields:
        - {name: fields, many: true, optional: true, description: The numbers and booleans to show; all that are not labels unless stated.}
        - {name: labels, type: scalar, many: true, optional: true, defaultsToKey: true, description: The fields that become labels; the stream's key unless stated.}
  parameters:
    - {name: prefix, type: string, description: "The start of the gauges' names, such as `pump`."}
    - {name: expireAfter, type: duration, default: 5m, positive: true, description: How long a series is shown without a new event.}
    - {name: maxSeries, type: integer, default: 10000, min: 1, max: 1000000, description: The most series that a pod holds.}
  rules:
    - {field: fields, types: [integer, float, boolean]}
    - {text: prefix, hasForm: '[a-zA-Z][a-zA-Z0-9_]{0,63}', help: "use up to 64 letters, digits and `_`, and start with a letter"}
  groundings: {protocols: [any], formats: [any]}
