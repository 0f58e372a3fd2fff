# Generated from operator/model by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pipelineelements.penstock.dev
spec:
  group: penstock.dev
  scope: Namespaced
  names:
    kind: PipelineElement
    listKind: PipelineElementList
    plural: pipelineelements
    singular: pipelineelement
    shortNames:
    - pe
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
    - name: Role
      type: string
      jsonPath: .spec.role
    - name: Title
      type: string
      jsonPath: .spec.title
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
        description: "A reusable source, processor or sink: what it needs, asks for and emits, and how to run it."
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
                description: What it does, for people.
              category:
                type: string
                description: >-
                  Its place in the catalog, such as `filter`, `translate`, `aggregate` or
                  `detect`.
              role:
                type: string
                enum:
                - source
                - processor
                - sink
                description: >-
                  A `source` has no input, a `sink` no output, and a `processor` has both.
                  Required.
              image:
                type: string
                description: The container image that runs it.
              remote:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  url:
                    type: string
                    description: The element's address at its host. Required.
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
                    description: >-
                      The bearer token that the host asks for, in a Secret of the pipeline's
                      namespace.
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
                    description: "For `https`: the host's authority, unless it is a public one, and a certificate for mutual TLS."
                description: "In place of an image: the host elsewhere that runs it."
              contract:
                type: string
                enum:
                - plain
                - native
                description: "`plain` (unless stated): bare events on topics, at least once. `native` adds event time, state and transactions, and lets steps of one image share a pod."
              contractVersion:
                type: integer
                description: "1 (unless stated): the image reads its invocation graph once, so every edit restarts it. 2: it also takes in changes as it runs, ends at `until`, rebuilds state and logs in to Kafka."
              inputs:
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                      description: The port's name. Required.
                    description:
                      type: string
                      description: What it is for, for people.
                    many:
                      type: boolean
                      description: >-
                        The element's only input takes any number of sources. They must have the same
                        fields, and count as one.
                    separate:
                      type: boolean
                      description: "With `many`: its sources may have different fields. Each is an input of its own, named as `from` names it."
                    eventType:
                      type: string
                      description: The class that its events must belong to.
                    quality:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        frequency:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            min:
                              x-kubernetes-preserve-unknown-fields: true
                              description: The least that will do.
                            max:
                              x-kubernetes-preserve-unknown-fields: true
                              description: The most that will do.
                          description: How often events must come.
                        latency:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            min:
                              x-kubernetes-preserve-unknown-fields: true
                              description: The least that will do.
                            max:
                              x-kubernetes-preserve-unknown-fields: true
                              description: The most that will do.
                          description: How promptly they must come.
                      description: The quality that the stream must have.
                    fields:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          name:
                            type: string
                            description: Its key in `with`. The `items` of a list have none.
                          description:
                            type: string
                            description: What it is for, for people.
                          type:
                            type: string
                            enum:
                            - boolean
                            - integer
                            - float
                            - number
                            - string
                            - timestamp
                            - scalar
                            - object
                            - list
                            description: The type that the field must have; any, unless stated.
                          anyTypeWhen:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            description: >-
                              Any type will do if all that a step chooses for these parameters is among these
                              values.
                          means:
                            type: string
                            description: "What the field must mean: this term, or one below it."
                          unit:
                            type: string
                            description: The unit that the field must have. One that converts to it is converted.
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
                            description: The field's declared `range` must lie within this one.
                          oneOf:
                            type: array
                            items:
                              x-kubernetes-preserve-unknown-fields: true
                            description: The field's declared `oneOf` must lie within this list.
                          quality:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              accuracy:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  min:
                                    x-kubernetes-preserve-unknown-fields: true
                                    description: The least that will do.
                                  max:
                                    x-kubernetes-preserve-unknown-fields: true
                                    description: The most that will do.
                                description: How far a value may be from the truth.
                              precision:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  min:
                                    x-kubernetes-preserve-unknown-fields: true
                                    description: The least that will do.
                                  max:
                                    x-kubernetes-preserve-unknown-fields: true
                                    description: The most that will do.
                                description: How far repeated measurements may be apart.
                              resolution:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  min:
                                    x-kubernetes-preserve-unknown-fields: true
                                    description: The least that will do.
                                  max:
                                    x-kubernetes-preserve-unknown-fields: true
                                    description: The most that will do.
                                description: The smallest change that must show.
                            description: How well the field must be measured.
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                            description: What the items of a list must be, written like this requirement.
                          fields:
                            type: array
                            items:
                              x-kubernetes-preserve-unknown-fields: true
                            description: >-
                              The fields that an object must have, by their names, each written like this
                              requirement.
                          many:
                            type: boolean
                            description: It takes a list of fields.
                          optional:
                            type: boolean
                            description: A step may leave it unbound.
                          defaultsToKey:
                            type: boolean
                            description: "With `many`: if a step leaves it out, it is the stream's key."
                        description: >-
                          A field that an element needs. It resolves to the field's full name, or with
                          `many` to a list of names.
                      description: The fields that it needs. A step binds each in `with`, by its name.
                  description: One input, and what a stream must offer to serve it.
                description: What it reads, in the order of a step's `from`.
              parameters:
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                      description: Its key in `with`. Required.
                    description:
                      type: string
                      description: What it does, for people.
                    type:
                      type: string
                      enum:
                      - string
                      - boolean
                      - integer
                      - float
                      - quantity
                      - value
                      - duration
                      - window
                      - timestamp
                      - dates
                      - timeOfDay
                      - timeZone
                      - unit
                      - term
                      - area
                      - secret
                      - volumeClaim
                      - configMap
                      - expression
                      - template
                      - field
                      - key
                      - record
                      - pattern
                      - classes
                      - constraints
                      - graphPattern
                      - construct
                      - background
                      - newField
                      description: The kind of value that it takes.
                    oneOf:
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      description: It takes one of these values.
                    anyOf:
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      description: It takes a list of these values.
                    instanceOf:
                      type: string
                      description: "It takes an instance of this class from the knowledge; with `many`, also `{allOf: CLASS}`."
                    properties:
                      type: array
                      items:
                        type: string
                      description: The properties that such an instance must have.
                    members:
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      description: >-
                        The members of a `record`, or the facts that are read from an instance, each
                        written like a parameter.
                    property:
                      type: string
                      description: "For a member of an instance: the property that holds it."
                    table:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        by:
                          type: string
                          description: >-
                            The `term` parameter that names the property which tells the rows apart.
                            Required.
                        matches:
                          type: string
                          description: >-
                            The requirement whose field is compared with that property, and gives it its
                            type. Required.
                        columns:
                          type: string
                          description: >-
                            The list of records that name the other columns, each by its members
                            `property`, `type` and `unit`. Required.
                      description: "No step gives it: the planner fills it with rows of facts from the knowledge."
                    many:
                      type: boolean
                      description: It takes a list of such values, which may be empty only if it is optional.
                    unique:
                      type: boolean
                      description: "For a member of a list of records: no two records may have the same value."
                    optional:
                      type: boolean
                      description: A step may leave it out.
                    default:
                      x-kubernetes-preserve-unknown-fields: true
                      description: Its value if a step leaves it out, written as a step would.
                    unit:
                      type: string
                      description: The unit to which a number or an expression's result is converted; a template.
                    unitOf:
                      type: string
                      description: >-
                        The requirement or expression to whose unit a number is converted, or from
                        whose unit a `unit` must convert.
                    units:
                      type: array
                      items:
                        type: string
                      description: "For a `quantity`: it is converted to the first of these units that has its dimension."
                    typeOf:
                      type: string
                      description: "For a `value`: the requirement whose type it must have."
                    difference:
                      type: boolean
                      description: The number is a difference, not a level, so it converts without an offset.
                    relative:
                      type: boolean
                      description: >-
                        A number in `%` is a share of something that the element picks, and is not
                        converted.
                    min:
                      x-kubernetes-preserve-unknown-fields: true
                      description: The lowest number or the shortest duration.
                    max:
                      x-kubernetes-preserve-unknown-fields: true
                      description: The highest number or the longest duration.
                    positive:
                      type: boolean
                      description: The number or duration must be more than zero.
                    step:
                      type: number
                      description: The number must be `min`, or else zero, plus a multiple of this.
                    schemes:
                      type: array
                      items:
                        type: string
                      description: The `string` is a URL with one of these schemes, and without a password.
                    gives:
                      type: string
                      description: >-
                        The type that an `expression` must give, or that a `field` must have; a
                        template.
                    input:
                      type: string
                      description: >-
                        The input whose fields an `expression`, `template` or `field` sees; the first,
                        unless stated. An `expression` may instead name a `pattern` parameter, and then
                        sees its match.
                    over:
                      type: string
                      description: "For `classes` and `constraints`: the requirement whose fields alone count, if a step binds it."
                    placeholders:
                      type: string
                      enum:
                      - plain
                      - readable
                      - url
                      description: How a `template` writes the values of its placeholders; `plain` unless stated.
                    keepsState:
                      type: boolean
                      description: >-
                        What the element remembers keeps its meaning when this changes, as it does with
                        most thresholds.
                  description: >-
                    Something that a step tells an element. It has a `type`, or else `oneOf`,
                    `anyOf`, `instanceOf` or `table`.
                description: What a step tells it in `with`.
              rules:
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    when:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: >-
                        The rule holds only if, for each of these references, a step chose one of these
                        values.
                    ifGiven:
                      type: string
                      description: The rule holds only if this is given.
                    forEach:
                      type: string
                      description: >-
                        The rule holds for each record of this list, whose members it names as
                        `LIST.MEMBER`.
                    atLeastOne:
                      type: array
                      items:
                        type: string
                      description: At least one of these must be given.
                    atMostOne:
                      type: array
                      items:
                        type: string
                      description: At most one of these may be given.
                    ordered:
                      type: array
                      items:
                        type: string
                      description: >-
                        Each of these numbers or durations is at most the next. `LIST.MEMBER` stands
                        for that member of every record.
                    strictly:
                      type: boolean
                      description: "With `ordered`: no two may be equal."
                    maxRatio:
                      type: number
                      description: "With `ordered`: each is at most this many times the one before."
                    anyOrder:
                      type: boolean
                      description: "With `ordered`: only `maxRatio` counts, so one may also be less than the one before."
                    field:
                      type: string
                      description: The requirement whose field `types` and `convertsTo` are about.
                    types:
                      type: array
                      items:
                        type: string
                        enum:
                        - boolean
                        - integer
                        - float
                        - string
                        - timestamp
                        - object
                        - list
                        description: The kind of value that a field holds.
                      description: "With `field`: it has one of these types."
                    convertsTo:
                      type: string
                      description: "With `field`: its unit, if it has one, converts to this one."
                    regex:
                      type: string
                      description: This text must be a regular expression.
                    text:
                      type: string
                      description: The parameter that `hasForm` is about.
                    hasForm:
                      type: string
                      description: "With `text`: the whole of it matches this regular expression."
                    supplies:
                      type: string
                      description: "For an adapter: these fields include all that its stream cannot do without, but for the stream's time."
                    help:
                      type: string
                      description: How to put it right, for the author of a step that breaks the rule.
                  description: >-
                    Something that must hold between parameters. A parameter that is left out, or
                    read from events, is passed over.
                description: What must hold between its parameters.
              outputs:
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                      description: The port's name; a template. Required.
                    description:
                      type: string
                      description: What comes out here, for people.
                    forEach:
                      type: string
                      description: There is one such port for each item of this list parameter.
                    unlessGiven:
                      type: string
                      description: It exists only if this parameter is left out.
                    strategy:
                      type: string
                      enum:
                      - keep
                      - append
                      - fixed
                      - custom
                      - transform
                      description: "`keep`: the input's fields. `append`: those, then `fields`. `fixed`: only `fields`, all computed. `custom`: only `fields`, which may `copy` from the input. `transform`: the input's, with those that `fields` replace. Required."
                    input:
                      type: string
                      description: "With several inputs: the one whose fields go on. Unless stated, each input's event goes under its port's name."
                    fields:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          name:
                            type: string
                            description: >-
                              Its name; a template. Unless stated, that of the field which it copies or
                              replaces.
                          description:
                            type: string
                            description: What it is, for people.
                          forEach:
                            type: array
                            items:
                              type: string
                            description: >-
                              There is one such field for each combination of these lists' items, the first
                              list changing slowest. In the field's references, a list then stands for its item.
                          when:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            description: >-
                              It exists only if, for each of these references, a step chose one of these
                              values.
                          ifGiven:
                            type: string
                            description: It exists only if this parameter is given or this requirement is bound.
                          unlessGiven:
                            type: string
                            description: It exists only if this parameter is left out, or is an empty list.
                          fieldsOf:
                            type: string
                            description: >-
                              It stands for all the fields that this parameter yields, such as the parts of a
                              `pattern`, each computed.
                          copy:
                            type: string
                            description: >-
                              It is the field, or all the fields, bound to this requirement or `key`, with
                              their values unchanged.
                          replaces:
                            type: string
                            description: "In a `transform`: it takes the place of the field bound to this requirement."
                          like:
                            type: string
                            description: >-
                              It takes what `keeps` lists from this requirement's field, or from this
                              expression's result.
                          itemOf:
                            type: string
                            description: It is like an item of the list that is bound to this requirement.
                          keeps:
                            type: array
                            items:
                              type: string
                              enum:
                              - type
                              - meaning
                              - unit
                              - quality
                              - range
                              - optional
                              description: >-
                                What a computed field can take over from another. `unit` includes `difference`,
                                and `range` includes `oneOf`.
                            description: What it takes from `like` or `itemOf`; everything, unless stated.
                          type:
                            type: string
                            description: Its type; a template.
                          means:
                            type: string
                            description: What it means; a template.
                          unit:
                            type: string
                            description: Its unit; a template. A `range` and a quality that it keeps are converted.
                          per:
                            type: string
                            description: Its unit is divided by this one, such as `s` for a rate; a template.
                          difference:
                            type: boolean
                            description: Whether it is a difference, not a level.
                          optional:
                            type: boolean
                            description: Whether it may be null.
                          optionalWhen:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            description: >-
                              It may be null if, for each of these references, a step chose one of these
                              values.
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
                            description: The values that a number can have.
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
                            description: >-
                              How a timestamp is written. Unless stated, like the time field of the first
                              stream that it derives from.
                          fields:
                            type: array
                            items:
                              x-kubernetes-preserve-unknown-fields: true
                            description: >-
                              The fields of an `object`, each written like this one. The element computes the
                              object as a whole.
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The items of a `list`, written like this field.
                          cases:
                            type: array
                            items:
                              x-kubernetes-preserve-unknown-fields: true
                            description: >-
                              Variants, each with a `when`. What the first that holds states of `keeps`,
                              `type`, `means`, `unit`, `per`, `difference` and `optional` overrides what is stated
                              here.
                        description: >-
                          A field of an output. Unless it is a `copy`, the element computes it; computed
                          fields are numbered in this order.
                      description: The fields that the strategy adds, picks or changes.
                    emits:
                      type: string
                      enum:
                      - one
                      - atMostOne
                      - any
                      description: >-
                        How many events it emits for each that it reads, which decides what is left of
                        the stream's frequency.
                    eventType:
                      type: string
                      description: >-
                        The class of its events; a template. Unless stated, events that go on keep
                        theirs.
                    key:
                      type: array
                      items:
                        type: string
                      description: >-
                        The requirements or the `key` whose fields become the stream's key; `[]` for
                        none. Unless stated, the key goes on.
                  description: One output port.
                description: What it emits.
              state:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  groupBy:
                    type: string
                    description: >-
                      The requirement or `key` parameter whose fields pick an event's group. Without
                      one, the element has one memory for the whole stream, and runs as one task.
                  version:
                    type: integer
                    description: Raise it when a new image cannot read what the old one stored.
                  anyFields:
                    type: boolean
                    description: >-
                      For a sink that stores no events, and can read what it stored whatever fields
                      its input has by then.
                  alarms:
                    type: boolean
                    description: >-
                      It reports what has lasted, or failed to come, when some time has passed. A
                      context that it is not active in at that time holds the report back.
                description: Present if it remembers anything between events.
              applies:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  projection:
                    type: string
                    description: "`LIST.MEMBER`: the field that each record of a list reads. A field without a record is null."
                  deadband:
                    type: string
                    description: "Another member of those records: how far the field must move from the value that was last reported."
                  sampling:
                    type: string
                    description: The duration from one look at the values to the next.
                  onChange:
                    type: boolean
                    description: A change of any field makes an event, so that fewer fields mean fewer events.
                description: "For an adapter: how it can collect less."
              amountsTo:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  changesOf:
                    type: string
                    description: It passes only the events in which this field differs from the last one passed.
                  deadband:
                    type: string
                    description: "With `changesOf`: the field must differ by more than this, in its own unit."
                  sampling:
                    type: string
                    description: It passes one event in each interval of this duration.
                  unless:
                    type: array
                    items:
                      type: string
                    description: None of this holds for a step that gives one of these parameters.
                description: "For a processor: what an adapter could do ahead of it."
              publishes:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  protocol:
                    type: string
                    description: The transport, such as `kafka`. Required.
                  topic:
                    type: string
                    description: The parameter that names the topic. Required.
                  key:
                    type: string
                    description: The requirement whose fields make a record's key.
                  format:
                    type: string
                    description: The parameter that names the format; without one, `json`.
                  broker:
                    type: string
                    description: >-
                      The parameter that names a Broker; without one, the installation's own Kafka or
                      the only Broker of the protocol.
                  registry:
                    type: string
                    description: "The parameter that names a schema registry: a record with the keys of a grounding's `registry`."
                description: For a sink that passes its events on to a topic which its parameters name.
              delivery:
                type: string
                enum:
                - exactlyOnce
                - atLeastOnce
                description: "For another native sink: how often its target sees an event; `atLeastOnce` unless stated."
              listens:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  port:
                    type: integer
                    description: From 1024 up, but for 8080 and 8081. Required.
                  metrics:
                    type: boolean
                    description: It serves `/metrics` there, for Prometheus.
                description: Present if others connect to its pods, for which it then gets a Service.
              groundings:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  protocols:
                    type: array
                    items:
                      type: string
                    description: Its transports; `kafka` unless stated.
                  formats:
                    type: array
                    items:
                      type: string
                    description: >-
                      Its formats; `json` unless stated. `[native]` is for a native element that
                      leaves bare events to a bridge.
                description: The transports and formats that it speaks.
              pod:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  single:
                    type: boolean
                    description: One pod does all the tasks, and there are never two at a time.
                  volume:
                    type: string
                    description: >-
                      The size of a volume at `/mnt/penstock/state` that lasts as long as the stage,
                      such as `1Gi`. Implies `single`.
                  tmp:
                    type: boolean
                    description: It writes to `/tmp`.
                  gracePeriod:
                    type: string
                    description: How long it may take to end, up to 10m; 20s unless stated.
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
                    description: What it requests and may use, where its step says nothing.
                description: What its image needs of its pod.
              runtime:
                type: string
                description: What its image runs it on. With `flink`, a step may name a `cluster`.
              runtimes:
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                      description: What a step calls it, such as `flink`. Required.
                    image:
                      type: string
                      description: The container image that runs the element on it. Required.
                    contractVersion:
                      type: integer
                      description: The version of the contract that this image meets; 1 unless stated.
                    stateVersion:
                      type: integer
                      description: Raise it when a new image of this runtime cannot read what the old one stored.
                    rules:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          when:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            description: >-
                              The rule holds only if, for each of these references, a step chose one of these
                              values.
                          ifGiven:
                            type: string
                            description: The rule holds only if this is given.
                          forEach:
                            type: string
                            description: >-
                              The rule holds for each record of this list, whose members it names as
                              `LIST.MEMBER`.
                          atLeastOne:
                            type: array
                            items:
                              type: string
                            description: At least one of these must be given.
                          atMostOne:
                            type: array
                            items:
                              type: string
                            description: At most one of these may be given.
                          ordered:
                            type: array
                            items:
                              type: string
                            description: >-
                              Each of these numbers or durations is at most the next. `LIST.MEMBER` stands
                              for that member of every record.
                          strictly:
                            type: boolean
                            description: "With `ordered`: no two may be equal."
                          maxRatio:
                            type: number
                            description: "With `ordered`: each is at most this many times the one before."
                          anyOrder:
                            type: boolean
                            description: "With `ordered`: only `maxRatio` counts, so one may also be less than the one before."
                          field:
                            type: string
                            description: The requirement whose field `types` and `convertsTo` are about.
                          types:
                            type: array
                            items:
                              type: string
                              enum:
                              - boolean
                              - integer
                              - float
                              - string
                              - timestamp
                              - object
                              - list
                              description: The kind of value that a field holds.
                            description: "With `field`: it has one of these types."
                          convertsTo:
                            type: string
                            description: "With `field`: its unit, if it has one, converts to this one."
                          regex:
                            type: string
                            description: This text must be a regular expression.
                          text:
                            type: string
                            description: The parameter that `hasForm` is about.
                          hasForm:
                            type: string
                            description: "With `text`: the whole of it matches this regular expression."
                          supplies:
                            type: string
                            description: "For an adapter: these fields include all that its stream cannot do without, but for the stream's time."
                          help:
                            type: string
                            description: How to put it right, for the author of a step that breaks the rule.
                        description: >-
                          Something that must hold between parameters. A parameter that is left out, or
                          read from events, is passed over.
                      description: >-
                        What must hold between the parameters on this runtime, besides the element's
                        own rules.
                    groundings:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        protocols:
                          type: array
                          items:
                            type: string
                          description: Its transports; `kafka` unless stated.
                        formats:
                          type: array
                          items:
                            type: string
                          description: >-
                            Its formats; `json` unless stated. `[native]` is for a native element that
                            leaves bare events to a bridge.
                      description: The transports and formats that this image speaks.
                    pod:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        single:
                          type: boolean
                          description: One pod does all the tasks, and there are never two at a time.
                        volume:
                          type: string
                          description: >-
                            The size of a volume at `/mnt/penstock/state` that lasts as long as the stage,
                            such as `1Gi`. Implies `single`.
                        tmp:
                          type: boolean
                          description: It writes to `/tmp`.
                        gracePeriod:
                          type: string
                          description: How long it may take to end, up to 10m; 20s unless stated.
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
                          description: What it requests and may use, where its step says nothing.
                      description: What this image needs of its pod.
                  description: Another image that gives the same results, which a step chooses with `runtime`.
                description: The other runtimes that a step may choose.
              optimiser:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  deterministic:
                    type: boolean
                    description: >-
                      The same events and parameters give the same results, and it does nothing else.
                      Equal steps are then computed once.
                  independent:
                    type: string
                    enum:
                    - events
                    description: "What can be left out of its input without changing its other results: any `events`."
                  reduces:
                    type: boolean
                    description: It emits less than it reads, so it is worth running at a stream's site.
                  selects:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      condition:
                        type: string
                        description: The parameter that holds the condition, as an expression.
                      field:
                        type: string
                        description: The requirement whose field is compared.
                      operator:
                        type: string
                        description: >-
                          The parameter that holds `<`, `<=`, `==`, `!=`, `>=`, `>`, `equals`,
                          `contains`, `startsWith`, `endsWith` or `matches`.
                      value:
                        type: string
                        description: The parameter that holds what the field is compared with.
                    description: "For a filter: what an event must meet to come out of its first port."
                description: What the optimiser may assume of it.
            description: "A reusable source, processor or sink: what it needs, asks for and emits, and how to run it."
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
            description: What the operator found and did.
            default:
              observedGeneration: -1
