apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: epl}
spec:
  title: EPL statement
  description: >-
    Runs a statement in Esper's Event Processing Language on event time, and emits its rows. It reads the event type
    `input`, whose properties are the input's fields; a timestamp is milliseconds since 1970. Each field of `output`
    must be a column of the statement, of that type. It cannot call Java, scripts or databases. Esper is under the GPL,
    and runs in an image of its own.
  category: detect
  role: processor
  image: penstock-esper
  contract: native
  contractVersion: 2
  inputs:
    - name: in
  parameters:
    - name: statement
      description: The EPL. Of several statements with `;` between them, the last gives the results.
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
    - name: horizon
      description: >-
        How far back in event time the statement looks. Twice this much input is kept, to be replayed after a restart.
        Unless stated, all input is kept, until it fills the step's `stateLimit`.
      type: duration
      positive: true
      optional: true
      keepsState: true
  outputs:
    - name: out
      strategy: fixed
      fields:
        - name: "{output.name}"
          forEach: [output]
          type: "{output.type}"
          unit: "{output.unit}"
          means: "{output.means}"
          optionalWhen: {output.optional: [true]}
  state: {}
  groundings: {formats: [native]}
  pod:
    single: true
    tmp: true
    resources: {requests: {memory: 256Mi}, limits: {memory: 1Gi}}
