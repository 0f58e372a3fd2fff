# Generated from operator/model by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: eventstreams.penstock.dev
spec:
  group: penstock.dev
  scope: Namespaced
  names:
    kind: EventStream
    listKind: EventStreamList
    plural: eventstreams
    singular: eventstream
    shortNames:
    - evs
    categories:
    - penstock
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Ready
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].status
    - name: Reason
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].reason
    - name: Healthy
      type: string
      jsonPath: .status.conditions[?(@.type=="Healthy")].status
    - name: Cause
      type: string
      jsonPath: .status.conditions[?(@.type=="Healthy")].reason
    - name: Topic
      type: string
      jsonPath: .spec.grounding.topic
    - name: Adapter
      type: string
      jsonPath: .spec.adapter.element
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].message
      priority: 1
    schema:
      openAPIV3Schema:
        type: object
        description: "What a producer emits: its fields, their meaning, units and quality, and where to read it."
        required:
        - spec
        properties:
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              title:
                type: string
                description: A short name, for people.
              description:
                type: string
                description: What it is, for people.
              eventType:
                type: string
                description: The class of its events, as a term.
              observes:
                type: string
                description: The thing that is measured, as a term.
              site:
                type: string
                description: >-
                  Where its events arise. The pod that brings them in, and the steps that reduce
                  them, run on the nodes whose label `penstock.dev/site` has this value.
              key:
                type: array
                items:
                  type: string
                description: The fields that tell the members of a fleet apart.
              readers:
                type: array
                items:
                  type: string
                description: "The other namespaces whose pipelines may read it, as `stream: NAMESPACE/NAME`."
              fields:
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                      description: The field's name in the events. The `items` of a list have none.
                    type:
                      type: string
                      enum:
                      - boolean
                      - integer
                      - float
                      - string
                      - timestamp
                      - object
                      - list
                      description: The kind of value that it holds. Required.
                    description:
                      type: string
                      description: What it is, for people.
                    means:
                      type: string
                      description: "What it means: a term such as `geo:lat`, or a full IRI."
                    unit:
                      type: string
                      description: "Its unit: a UCUM or UN/CEFACT code, a QUDT term, or an everyday symbol such as `°C`."
                    difference:
                      type: boolean
                      description: >-
                        The value is a difference, not a level, so it converts without an offset (9 °F
                        = 5 K).
                    optional:
                      type: boolean
                      description: The value may be missing or null.
                    range:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        min:
                          type: number
                          description: The lowest value.
                        max:
                          type: number
                          description: The highest value.
                      description: The values that a number can have, in its unit.
                    oneOf:
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      description: The only values that it can have.
                    quality:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        accuracy:
                          x-kubernetes-preserve-unknown-fields: true
                          description: How far a value may be from the truth, such as `0.5 Cel`.
                        precision:
                          x-kubernetes-preserve-unknown-fields: true
                          description: How far repeated measurements of the same thing may be apart.
                        resolution:
                          x-kubernetes-preserve-unknown-fields: true
                          description: The smallest change that shows.
                      description: How well it is measured.
                    encoding:
                      type: string
                      enum:
                      - text
                      - epochSeconds
                      - epochMillis
                      - epochMicros
                      - epochNanos
                      description: How a timestamp is written; `text` unless stated.
                    timezone:
                      type: string
                      description: >-
                        The zone of a timestamp whose text names no offset, such as `Europe/Berlin`;
                        UTC unless stated.
                    pattern:
                      type: string
                      description: >-
                        The strftime pattern of a timestamp that is not written like RFC 3339, such as
                        `%d.%m.%Y %H:%M`.
                    number:
                      type: integer
                      description: >-
                        Its number in protobuf and thrift, and its integer key in cbor and msgpack;
                        unless stated, the next after the field before it.
                    wireType:
                      type: string
                      enum:
                      - int32
                      - int64
                      - uint32
                      - uint64
                      - sint32
                      - sint64
                      - fixed32
                      - fixed64
                      - sfixed32
                      - sfixed64
                      - float
                      - double
                      - string
                      - bytes
                      - enum
                      description: >-
                        Its type in the producer's schema for protobuf, thrift or avro, such as
                        `sint32` or `float`.
                    fields:
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      description: The fields of an `object`, each written like this one.
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                      description: The items of a `list`, written like a field without a name.
                    since:
                      type: string
                      description: Events older than this time are read as `was` says.
                    was:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        name:
                          type: string
                          description: The name that it had.
                        unit:
                          type: string
                          description: The unit that it had.
                      description: How the field was sent before `since`.
                  description: One field of an event.
                description: >-
                  The fields of each event. Left out, they are derived from what the knowledge
                  says of `eventType`.
              quality:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  frequency:
                    x-kubernetes-preserve-unknown-fields: true
                    description: How often an event comes, such as `1 Hz` or `6 /min`.
                  latency:
                    x-kubernetes-preserve-unknown-fields: true
                    description: How long an event takes to reach the broker, such as `13 ms`.
                description: >-
                  How often and how promptly events come. With a `key`, this holds for each
                  member.
              time:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  field:
                    type: string
                    description: >-
                      The timestamp that says when an event happened; the only one, unless stated.
                      With none, time is arrival.
                  per:
                    type: string
                    enum:
                    - key
                    - partition
                    description: "Who has a clock of its own: each member (`key`, unless stated), or only each `partition`."
                  maxDelay:
                    type: string
                    description: >-
                      An event that is more than this older than the newest before it is late; 1s
                      unless stated.
                  maxSkew:
                    type: string
                    description: >-
                      How far the members' clocks may be apart, for steps that mix members; 0s unless
                      stated.
                  maxAhead:
                    type: string
                    description: >-
                      An event that is more than this ahead of the clock is from the future; 1h
                      unless stated.
                  idleAfter:
                    type: string
                    description: "After this much silence, time runs on without events: a duration (10s unless stated), or `never`."
                description: How events get their time, and how far out of order they may be.
              outOfRange:
                type: string
                enum:
                - pass
                - reject
                description: "What becomes of an event with a value outside `range` or `oneOf`: `pass` (unless stated) or `reject`."
              grounding:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  protocol:
                    type: string
                    description: The transport; `kafka` unless stated.
                  format:
                    type: string
                    description: How an event is encoded; `json` unless stated.
                  topic:
                    type: string
                    description: The topic that holds the events. It may not start with `penstock.`. Required.
                  broker:
                    type: string
                    description: >-
                      The Broker that has the topic. Unless stated it is the installation's own
                      Kafka, or for another protocol the namespace's only Broker of that protocol.
                  registry:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      url:
                        type: string
                        description: Where its API is, such as `https://registry.example:8081`. Required.
                      username:
                        type: string
                        description: The user's name.
                      password:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          name:
                            type: string
                            description: The object's name. Required.
                          key:
                            type: string
                            description: The entry's key. Required.
                        description: The password, in a Secret of the same namespace.
                      token:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          name:
                            type: string
                            description: The object's name. Required.
                          key:
                            type: string
                            description: The entry's key. Required.
                        description: A bearer token, in a Secret of the same namespace.
                      tls:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          ca:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              name:
                                type: string
                                description: The object's name. Required.
                              key:
                                type: string
                                description: The entry's key. Required.
                            description: >-
                              The authority that signed the broker's certificate; the public ones unless
                              stated.
                          certificate:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              name:
                                type: string
                                description: The object's name. Required.
                              key:
                                type: string
                                description: The entry's key. Required.
                            description: The client's own certificate, for mutual TLS.
                          key:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              name:
                                type: string
                                description: The object's name. Required.
                              key:
                                type: string
                                description: The entry's key. Required.
                            description: The private key of that certificate.
                        description: The certificates for an `https` URL.
                    description: "For `avro`: the schema registry that has the schemas which its messages name."
                  partitionedByKey:
                    type: boolean
                    description: >-
                      A promise that all events of one member are in one partition, which spares a
                      repartition.
                description: Where to read it. A stream has either this or an `adapter`.
              adapter:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  element:
                    type: string
                    description: The element's name. Required.
                  with:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Its parameters.
                  format:
                    type: string
                    description: How the messages that it brings are encoded; `json` unless stated.
                  collect:
                    type: string
                    enum:
                    - everything
                    - needed
                    description: "`everything` (unless stated), or only what is `needed` by the pipelines that read the stream at the time."
                description: A source element that feeds it.
              lifecycle:
                type: string
                description: "`v1` makes it the operator's own lifecycle and health events about this namespace. It then has no `fields`, `key`, `grounding` or `adapter` of its own."
              message:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  events:
                    type: string
                    description: "The list that holds a message's events: `payload.PATH`, or `payload` for an array, JSON lines or rows of CSV."
                  fields:
                    type: object
                    additionalProperties:
                      type: string
                    description: "For each field that is not in the event under its own name, where it is: `topic`, `topic.LEVEL`, `key`, `key.LEVEL`, `header.NAME`, `payload`, `payload.PATH`, `senml.baseName`, `sparkplug.online` or `sparkplug.historical`."
                  where:
                    type: string
                    description: >-
                      A CEL condition over the stream's fields. What does not meet it is of another
                      kind, and is passed over.
                description: How its events are found in messages that are not simply one event each.
              topics:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  retention:
                    type: string
                    description: How long events and dead letters are kept; as the broker has it, unless stated.
                  replication:
                    type: integer
                    description: >-
                      The copies of each partition of a new topic; as the installation has it, unless
                      stated.
                description: "For a stream with an adapter, or outside the installation's Kafka: how the topic is kept on which it lands."
              export:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  pipeline:
                    type: string
                    description: The pipeline that writes it. Required.
                  partitions:
                    type: integer
                    description: The partitions of its topic. Required.
                  partitionedBy:
                    type: array
                    items:
                      type: string
                    description: The fields by which Penstock picked each event's partition.
                  member:
                    type: array
                    items:
                      type: string
                    description: The fields that tell apart the members whose own clocks travel with the events.
                  lostKey:
                    type: array
                    items:
                      type: string
                    description: >-
                      The names of key fields that the pipeline dropped, so that no reader mixes
                      members by accident.
                  filtered:
                    type: boolean
                    description: Events were filtered out, so `quality.frequency` is only a ceiling.
                  encoding:
                    type: string
                    enum:
                    - text
                    - epochSeconds
                    - epochMillis
                    - epochMicros
                    - epochNanos
                    description: How timestamps that are derived from it are written.
                  repeats:
                    type: string
                    description: Why an event may be on it twice, if it may.
                  verify:
                    type: boolean
                    description: Somebody else's image writes it, so its readers check every value.
                description: Set by the operator on a stream that a pipeline exports.
            description: "What a producer emits: its fields, their meaning, units and quality, and where to read it."
          status:
            type: object
            properties:
              observedGeneration:
                type: integer
                description: >-
                  The generation of the spec that this status is about; -1 until the operator has
                  seen one.
              conditions:
                type: array
                items:
                  type: object
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  properties:
                    lastTransitionTime:
                      type: string
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed. If that is not
                        known, then using the time when the API field changed is acceptable.
                    message:
                      type: string
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                    observedGeneration:
                      type: integer
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                    reason:
                      type: string
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                    status:
                      type: string
                      description: status of the condition, one of True, False, Unknown.
                    type:
                      type: string
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                description: "`Ready` says whether the spec is in effect; if not, `Reconciling` or `Stalled` says whether waiting will help. `Healthy` says whether events move as was declared. Where there are pods, `Running` says whether some version runs, and `StatePressure` whether a step's state is near its limit."
              diagnostics:
                type: array
                items:
                  type: object
                  required:
                  - severity
                  - code
                  - message
                  properties:
                    severity:
                      type: string
                      description: "`error` or `warning`."
                    code:
                      type: string
                      description: The kind of problem; `penstock explain CODE` tells more.
                    message:
                      type: string
                      description: What is wrong.
                    help:
                      type: string
                      description: How to mend it.
                    step:
                      type: string
                      description: The step that it is about.
                    path:
                      type: string
                      description: Where in the manifest it is.
                  description: An error or a warning.
                description: The planner's errors and warnings, at most 50.
              faults:
                type: array
                items:
                  type: object
                  required:
                  - reason
                  - message
                  properties:
                    reason:
                      type: string
                      description: Its kind, as in the reason of `Healthy`.
                    stage:
                      type: string
                      description: The stage in which it shows.
                    step:
                      type: string
                      description: The step that it is about.
                    message:
                      type: string
                      description: What is wrong.
                  description: Something that is not as it was declared.
                description: All that failure detection finds wrong, the weightiest first; at most 20.
              standbys:
                type: array
                items:
                  type: object
                  required:
                  - step
                  - streams
                  - readers
                  - failovers
                  properties:
                    step:
                      type: string
                      description: The step.
                    streams:
                      type: array
                      items:
                        type: string
                      description: Its own stream, then its standbys, best first.
                    inUse:
                      type: array
                      items:
                        type: string
                      description: >-
                        Those whose events go on; none if all have failed. In a fleet, where each
                        member moves by itself, there may be several.
                    readers:
                      type: array
                      items:
                        type: string
                      description: The step that reads each of `streams`.
                    failovers:
                      type: array
                      items:
                        type: string
                      description: The inserted steps that choose between each of `streams` and those after it.
                  description: A stream step with standbys.
                description: The stream steps that have standbys, and which stream each is using.
              plan:
                type: object
                required:
                - stages
                properties:
                  stages:
                    type: array
                    items:
                      type: object
                      required:
                      - name
                      - steps
                      properties:
                        name:
                          type: string
                          description: The stage's name.
                        steps:
                          type: array
                          items:
                            type: string
                          description: Its steps.
                      description: Steps that run in one Deployment.
                    description: The workloads.
                  insertedSteps:
                    type: array
                    items:
                      type: object
                      required:
                      - name
                      - element
                      properties:
                        name:
                          type: string
                          description: The step's name.
                        element:
                          type: string
                          description: The element that it runs.
                      description: A step that the planner added.
                    description: The steps that the planner added to convert a unit or bridge a transport.
                  querySteps:
                    type: array
                    items:
                      type: object
                      required:
                      - name
                      - element
                      - from
                      properties:
                        name:
                          type: string
                          description: The step's name.
                        element:
                          type: string
                          description: The element that it runs.
                        from:
                          type: array
                          items:
                            type: string
                          description: The steps that it reads.
                      description: A step of a pipeline that has a query.
                    description: "For a pipeline with a query: the steps that it comes to."
                  sinks:
                    type: array
                    items:
                      type: object
                      required:
                      - step
                      - guarantee
                      properties:
                        step:
                          type: string
                          description: The sink's step.
                        guarantee:
                          type: string
                          enum:
                          - exactlyOnce
                          - atLeastOnce
                          description: "`exactlyOnce` or `atLeastOnce`."
                        reason:
                          type: string
                          description: Why it is weaker than the pipeline's `delivery`, if it is.
                      description: What a sink guarantees.
                    description: What each sink really guarantees.
                description: The plan for the current spec, in brief.
              deadLetterTopic:
                type: string
                description: The topic that takes the events which cannot be processed.
              services:
                type: array
                items:
                  type: object
                  required:
                  - step
                  - name
                  - port
                  properties:
                    step:
                      type: string
                      description: The step.
                    name:
                      type: string
                      description: >-
                        Its Service in this namespace, whose name follows from those of the resource
                        and the step.
                    port:
                      type: integer
                      description: The Service's port.
                  description: A step that takes connections.
                description: Where the steps that take connections can be reached.
              applied:
                type: object
                required:
                - generation
                - run
                - tasks
                - startedAt
                - stages
                properties:
                  generation:
                    type: integer
                    description: The generation of the spec that it came from.
                  run:
                    type: integer
                    description: The run's number.
                  tasks:
                    type: integer
                    description: The task count, which is fixed for the run.
                  startedAt:
                    type: string
                    description: "When the run began, which is what `startFrom: latest` means."
                  end:
                    type: object
                    required:
                    - until
                    - finalFrom
                    properties:
                      until:
                        type: string
                        description: The event time at which it completes.
                      finalFrom:
                        type: string
                        description: >-
                          From this moment on, later events may have been passed over, so the end can no
                          longer be put off.
                    description: Where the run ends, if the spec says.
                  completed:
                    type: boolean
                    description: Every task has reached `until`, so the run has no pods.
                  installation:
                    type: string
                    description: A digest of the release and the settings of the operator that applied it.
                  upgrading:
                    type: boolean
                    description: >-
                      It is one of the few that an upgrade of Penstock is restarting, and is not yet
                      ready again.
                  retention:
                    type: string
                    description: How long its own topics keep their records, if the spec says.
                  replication:
                    type: integer
                    description: How many copies its new topics get, if the spec says.
                  foreignStreams:
                    type: array
                    items:
                      type: string
                    description: The streams of other namespaces that it reads, as `NAMESPACE/NAME`.
                  lineage:
                    type: object
                    properties:
                      standbys:
                        type: array
                        items:
                          type: object
                          required:
                          - step
                          properties:
                            step:
                              type: string
                              description: The step that reads it.
                            since:
                              type: string
                              description: When it was added, unless it was there when the run began.
                          description: Where a standby is first read.
                        description: The steps that read standbys.
                      states:
                        type: array
                        items:
                          type: object
                          required:
                          - step
                          - shape
                          - widths
                          - digest
                          properties:
                            step:
                              type: string
                              description: The step's name.
                            shape:
                              type: string
                              description: The digest under which the state is stored.
                            widths:
                              type: array
                              items:
                                type: integer
                              description: For each input, the most fields that a stored event may have.
                            digest:
                              type: string
                              description: A digest of those fields, and of all else that gives the state its meaning.
                          description: What a step's state holds.
                        description: The steps that keep state.
                      optimised:
                        type: object
                        properties:
                          twins:
                            type: object
                            additionalProperties:
                              type: string
                            description: For each step that takes the results of an equal one, that one.
                          withheld:
                            type: object
                            additionalProperties:
                              type: array
                              items:
                                type: string
                            description: "For each topic between stages: digests of the conditions by which events were kept from it, and of the fields that were."
                          gaps:
                            type: array
                            items:
                              type: string
                            description: >-
                              The topics between stages whose earlier records lack something that is needed
                              by now.
                        description: >-
                          What the optimiser has done. A run that began before there was one has none,
                          and goes on without.
                    description: What the next version needs to know to go on from this one.
                  stages:
                    type: array
                    items:
                      type: object
                      required:
                      - name
                      - deployment
                      - replicas
                      - tasks
                      - group
                      - digest
                      properties:
                        name:
                          type: string
                          description: The stage's name.
                        steps:
                          type: array
                          items:
                            type: string
                          description: Its steps.
                        deployment:
                          type: string
                          description: The name of its Deployment, and of the ConfigMap with its invocation graph.
                        replicas:
                          type: integer
                          description: How many pods it should have.
                        minReplicas:
                          type: integer
                          description: The fewest that it may have.
                        maxReplicas:
                          type: integer
                          description: The most that it may have.
                        tasks:
                          type: integer
                          description: How many tasks they share.
                        group:
                          type: string
                          description: Their consumer group.
                        digest:
                          type: string
                          description: "A digest of all that its pods cannot take in while they run: image, placement, steps, fields and topics."
                        revision:
                          type: string
                          description: A digest of its whole invocation graph, which its pods report once they run it.
                        inputs:
                          type: array
                          items:
                            type: object
                            required:
                            - step
                            - topic
                            - positionTopic
                            properties:
                              step:
                                type: string
                                description: The step whose events these are.
                              stream:
                                type: string
                                description: The stream, unless the topic is one between two stages.
                              topic:
                                type: string
                                description: The topic.
                              positionTopic:
                                type: string
                                description: The topic that says how far it was read.
                              readers:
                                type: array
                                items:
                                  type: string
                                description: The steps that read it.
                              layout:
                                type: string
                                description: "For a topic between two stages: a digest of how its records are laid out and partitioned."
                            description: A topic that a stage reads.
                          description: The topics that it reads on the installation's Kafka.
                        outputs:
                          type: array
                          items:
                            type: string
                          description: Those that it writes there.
                        remoteTopics:
                          type: array
                          items:
                            type: string
                          description: The topics that it reads or writes on another Kafka.
                        after:
                          type: array
                          items:
                            type: string
                          description: The stages that must be listening before it starts.
                        connector:
                          type: boolean
                          description: It runs the image that has the connectors.
                        ingest:
                          type: boolean
                          description: It brings messages in from a server, and never has two pods.
                        elements:
                          type: array
                          items:
                            type: string
                          description: >-
                            The element of each of its steps, unless it runs Penstock's standard or
                            connectors' image.
                        flinkCluster:
                          type: string
                          description: The Flink cluster that runs its job, which is named like its `group`.
                        state:
                          type: array
                          items:
                            type: object
                            required:
                            - step
                            - topic
                            - shape
                            properties:
                              step:
                                type: string
                                description: The step.
                              topic:
                                type: string
                                description: The topic that holds the state.
                              shape:
                                type: string
                                description: A digest of all that gives the state its meaning.
                            description: A step's state.
                          description: Its steps that keep state.
                      description: One workload.
                    description: Its workloads.
                description: The version that was last put on the cluster.
              topics:
                type: array
                items:
                  type: object
                  required:
                  - name
                  - state
                  properties:
                    name:
                      type: string
                      description: The topic's name.
                    state:
                      type: string
                      enum:
                      - InUse
                      - Kept
                      - Stale
                      description: "`InUse`; `Kept`, if it is no longer used but may hold unread events; or `Stale`, if it is about to be deleted."
                  description: A topic that the operator created for this object.
                description: The topics that this very object created. Only these are ever deleted.
              consumerGroups:
                type: array
                items:
                  type: string
                description: The consumer groups to delete once no stage uses them.
              drainingSince:
                type: string
                description: When an edit began to wait for the old stages to empty their topics.
              cleaningSince:
                type: string
                description: When the operator began to clean up after the deletion.
            description: What the operator found and did.
            default:
              observedGeneration: -1
