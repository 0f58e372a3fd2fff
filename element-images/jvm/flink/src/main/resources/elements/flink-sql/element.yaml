apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: flink-sql}
spec:
  title: Flink SQL query
  description: >-
    Runs one Flink SQL query on event time, and emits its rows. It reads the table `events`, whose columns are the
    input's fields and `rowtime`, each event's time. The query may only add rows, never change them, and its columns
    must be those of `output`. It can name no other table, connector or Java class.
  category: aggregate
  role: processor
  runtime: flink
  image: penstock-flink
  contract: native
  contractVersion: 2
  inputs:
    - name: in
  parameters:
    - name: query
      description: One SELECT. If it selects `rowtime` or `window_time`, that is its rows' time, and need not be in `output`.
      type: string
    - name: output
      description: The columns that are emitted.
      type: record
      many: true
      members:
        - {name: name, type: string, unique: true, description: The column's name.}
        - {name: type, oneOf: [boolean, integer, float, string, timestamp], description: Its type.}
        - {name: unit, type: unit, optional: true, description: Its unit.}
        - {name: means, type: term, optional: true, description: Its meaning.}
        - {name: optional, type: boolean, default: false, description: Whether it may be null.}
  state: {}
  outputs:
    - name: out
      description: The query's rows.
      strategy: fixed
      fields:
        - name: "{output.name}"
          forEach: [output]
          type: "{output.type}"
          unit: "{output.unit}"
          means: "{output.means}"
          optionalWhen: {output.optional: [true]}
  groundings: {formats: [native]}
  pod: {volume: 1Gi, tmp: true, gracePeriod: 2m, resources: {requests: {memory: 512Mi}, limits: {memory: 1536Mi}}}
