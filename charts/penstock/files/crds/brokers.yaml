# Generated from operator/model by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: brokers.penstock.dev
spec:
  group: penstock.dev
  scope: Namespaced
  names:
    kind: Broker
    listKind: BrokerList
    plural: brokers
    singular: broker
    shortNames:
    - brk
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
    - name: Protocol
      type: string
      jsonPath: .spec.protocol
    - name: Address
      type: string
      jsonPath: .spec.address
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
        description: How to reach a message broker other than the installation's own Kafka.
        required:
        - spec
        properties:
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              description:
                type: string
                description: What it is, for people.
              protocol:
                type: string
                description: "What it speaks: `kafka`, `mqtt`, `jms`, `websocket` or `nats`. Required."
              address:
                type: string
                description: "Where it listens: `HOST:PORT` or a URL; several are separated by commas. Required."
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
                description: Connect over TLS.
              credentials:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  username:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name:
                        type: string
                        description: The object's name. Required.
                      key:
                        type: string
                        description: The entry's key. Required.
                    description: The user's name. Required.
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
                    description: The password. Required.
                description: Log in with a name and a password.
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
                description: "For `nats` and `websocket`: log in with a token, which is in a Secret of the same namespace."
              saslMechanism:
                type: string
                enum:
                - PLAIN
                - SCRAM-SHA-256
                - SCRAM-SHA-512
                description: "For `kafka`: how `credentials` are proven; `SCRAM-SHA-512` unless stated."
              mqttVersion:
                x-kubernetes-preserve-unknown-fields: true
                description: "For `mqtt`: `5` or `3.1.1`. Unless stated it is 5, and 3.1.1 if the broker refuses that."
              clientName:
                type: string
                description: >-
                  How the names of Penstock's sessions and subscriptions start; `penstock` unless
                  stated. Installations that share a broker each need their own.
            description: How to reach a message broker other than the installation's own Kafka.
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
