# Generated from operator/model by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pipelines.penstock.dev
spec:
  group: penstock.dev
  scope: Namespaced
  names:
    kind: Pipeline
    listKind: PipelineList
    plural: pipelines
    singular: pipeline
    shortNames:
    - pl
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
    - name: Running
      type: string
      jsonPath: .status.conditions[?(@.type=="Running")].status
    - name: Run
      type: integer
      jsonPath: .status.applied.run
    - name: Tasks
      type: integer
      jsonPath: .status.applied.tasks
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
        description: A graph of steps over streams and elements.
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
                description: What it is for, for people.
              query:
                type: string
                description: "A continuous query in SQL, in place of steps. If there are steps too, they take its results: the first reads the step `query`."
              steps:
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                      description: "Its name, unique in the pipeline: letters, digits, `-` and `_`. Its topics and state go by it. Only a sketched step may have none, and then goes by its label."
                    label:
                      type: string
                      description: Its caption in diagrams; its name, unless stated.
                    kind:
                      type: string
                      enum:
                      - input
                      - filter
                      - translate
                      - enrich
                      - aggregate
                      - split
                      - compose
                      - pattern
                      - output
                      description: >-
                        The pictogram that it is drawn with. With no `stream` or `element`, the step is
                        a sketch, which cannot run.
                    description:
                      type: string
                      description: What it is for, for people.
                    stream:
                      type: string
                      description: "The EventStream that it reads: `NAME`, or `NAMESPACE/NAME`."
                    standby:
                      x-kubernetes-preserve-unknown-fields: true
                      description: "The streams that stand in for it when it fails: a list, best first, or `any` for those of this namespace that observe the same thing and meet the pipeline's needs."
                    failover:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        after:
                          type: string
                          description: >-
                            A stream has failed when it has had no event in range for this long. Unless
                            stated, three of its periods and at least 1s, or 10s if it declares no frequency.
                        backAfter:
                          type: string
                          description: >-
                            It is used again when it has been steady for this long; five times `after`
                            unless stated.
                      description: When it moves to a standby, and back.
                    element:
                      type: string
                      description: The element that it runs.
                    runtime:
                      type: string
                      description: >-
                        Which of the element's runtimes runs it, such as `flink`; the element's own,
                        unless stated.
                    cluster:
                      type: string
                      description: "For a step on Flink: one of the installation's Flink clusters. Unless stated, Flink runs in the step's pod."
                    from:
                      type: array
                      items:
                        type: string
                      description: "A source for each of the element's inputs, in order: `STEP` or `STEP.PORT`. Unless stated, the step above."
                    with:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: The element's parameters, and the fields that meet its requirements.
                    where:
                      type: string
                      description: A CEL condition that its input events must meet.
                    onlyIn:
                      x-kubernetes-preserve-unknown-fields: true
                      description: It is active only in this context, or in any of a list of them.
                    onlyOutside:
                      x-kubernetes-preserve-unknown-fields: true
                      description: It is active only outside this context, or outside all of a list of them.
                    byContext:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          context:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The context, or a list of which any will do. Required.
                          with:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            description: What takes the place of the same keys in the step's `with`. Required.
                        description: The parameters that a step has in a context.
                      description: >-
                        Parameters that differ by context. The first entry whose context holds for an
                        event counts.
                    replicas:
                      type: integer
                      description: >-
                        The pods that share the tasks of its stage; 1 unless stated. A stage takes the
                        most that any step asks for.
                    maxReplicas:
                      type: integer
                      description: >-
                        With this, the pods of its stage follow the lag, from `replicas` up to this
                        many.
                    resources:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        requests:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          description: "What is set aside for it, such as `{cpu: 500m, memory: 1Gi}`."
                        limits:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          description: The most that it may use.
                      description: >-
                        What each pod of its stage requests and may use. A stage takes the most that
                        any step asks for.
                    nodeSelector:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: The labels that a node must have to run its stage.
                    tolerations:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          key:
                            type: string
                            description: The taint's key. Required.
                          operator:
                            type: string
                            enum:
                            - Equal
                            - Exists
                            description: "`Equal` (unless stated) tolerates the taint with this `value`, and `Exists` with any."
                          value:
                            type: string
                            description: The taint's value.
                          effect:
                            type: string
                            enum:
                            - NoSchedule
                            - PreferNoSchedule
                            - NoExecute
                            description: "`NoSchedule`, `PreferNoSchedule` or `NoExecute`; all, unless stated."
                          tolerationSeconds:
                            type: integer
                            description: "With `NoExecute`: how long a pod stays on a node that gets the taint; for ever, unless stated."
                        description: A taint of nodes that does not keep the pods away.
                      description: The taints that do not keep its stage off a node.
                    stateLimit:
                      x-kubernetes-preserve-unknown-fields: true
                      description: >-
                        The memory that its state may take in each task, such as `1Gi`; 256Mi unless
                        stated.
                  description: "One step: it reads a `stream`, or runs an `element`."
                description: The steps. They form no cycle, and at least one is a sink or is exported.
              contexts:
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                      description: "Its name, unique among the pipeline's contexts: letters, digits, `-` and `_`. Required."
                    description:
                      type: string
                      description: What it is for, for people.
                    schedule:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: "Days, hours and dates in a `timezone`: the parameters of the element `in-schedule`."
                    place:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: "Areas or circles: the parameters of the element `in-place`."
                    state:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: >-
                        The `stream` whose events open and close it, and the parameters of the element
                        `in-state`.
                  description: >-
                    A named schedule, place or state. With several of these, it holds where they
                    all do.
                description: >-
                  The schedules, places and states that `onlyIn`, `onlyOutside` and `byContext`
                  can name.
              onlyIn:
                x-kubernetes-preserve-unknown-fields: true
                description: It is active only in this context, or in any of a list of them.
              onlyOutside:
                x-kubernetes-preserve-unknown-fields: true
                description: It is active only outside this context, or outside all of a list of them.
              delivery:
                type: string
                enum:
                - exactlyOnce
                - atLeastOnce
                description: "How often an event takes effect when something fails: `exactlyOnce` (unless stated) or `atLeastOnce`."
              fusion:
                type: string
                enum:
                - auto
                - none
                description: "`auto` (unless stated) runs neighbouring steps in one pod; `none` gives each its own, and each edge a topic."
              mediation:
                type: string
                enum:
                - auto
                - none
                description: "`auto` (unless stated) inserts steps that convert units and bridge transports; `none` makes errors of those."
              optimisation:
                type: string
                enum:
                - auto
                - none
                description: "`auto` (unless stated) drops events and fields early, computes equal steps once, and runs steps at their streams' sites; `none` runs the steps as they are written."
              brokers:
                type: array
                items:
                  type: string
                description: >-
                  The Brokers for the steps that name none, at most one for each protocol other
                  than `kafka`. It is needed only where the namespace has several of one protocol.
              startFrom:
                type: string
                description: "Where a run begins to read: `earliest` (unless stated), `latest`, or a time."
              run:
                type: integer
                description: A new number starts again from `startFrom`, with empty state; 1 unless stated.
              until:
                type: string
                description: The event time at which the run completes.
              tasks:
                type: integer
                description: >-
                  The partitions of its own topics, and so the most replicas that a stage can
                  use. Unless stated, as many as the largest of its streams has when it first starts.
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
                description: How the topics that it owns are kept.
              commitInterval:
                type: string
                description: How often results, state and positions are committed; 100ms unless stated.
              onStateChange:
                type: string
                enum:
                - refuse
                - reset
                - rebuild
                description: "What an edit does that cannot keep a step's state: `refuse` (unless stated), `reset` or `rebuild`."
              suspend:
                type: boolean
                description: Stops its pods, and keeps its topics and state.
              exports:
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    step:
                      type: string
                      description: "What is exported: `STEP` or `STEP.PORT`. Required."
                    as:
                      type: string
                      description: The name of the EventStream that the operator writes for it. Required.
                    readers:
                      type: array
                      items:
                        type: string
                      description: The other namespaces whose pipelines may read it.
                  description: A step's events, offered to other pipelines.
                description: Steps whose events become EventStreams that other pipelines can read.
            description: A graph of steps over streams and elements.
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
