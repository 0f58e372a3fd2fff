# Generated from operator/model by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: knowledgegraphs.penstock.dev
spec:
  group: penstock.dev
  scope: Namespaced
  names:
    kind: KnowledgeGraph
    listKind: KnowledgeGraphList
    plural: knowledgegraphs
    singular: knowledgegraph
    shortNames:
    - kg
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
    - name: Triples
      type: integer
      jsonPath: .status.triples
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
        description: Vocabularies and facts in RDF, which hold for every resource of the namespace.
        required:
        - spec
        properties:
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              description:
                type: string
                description: What it holds, for people.
              prefixes:
                type: object
                additionalProperties:
                  type: string
                description: Prefixes and the IRIs that they stand for, for every term in the namespace.
              turtle:
                type: string
                description: Facts in Turtle. The namespace's prefixes and the built-in ones hold here.
              instances:
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    id:
                      type: string
                      description: The term that names it. Required.
                    type:
                      type: string
                      description: The class that it belongs to.
                    label:
                      type: string
                      description: Its name, for people.
                    properties:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: "Its facts: for each property's term, a value or a list of values."
                  description: One thing, and what is known about it.
                description: Facts about things, written without RDF.
              documents:
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    configMap:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        name:
                          type: string
                          description: The object's name. Required.
                        key:
                          type: string
                          description: The entry's key. Required.
                      description: The ConfigMap entry that holds it. The key's ending tells its syntax. Required.
                  description: Where an RDF file is kept.
                description: "RDF files: Turtle, N-Triples, JSON-LD or RDF/XML, plain or gzip."
            description: Vocabularies and facts in RDF, which hold for every resource of the namespace.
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
              triples:
                type: integer
                description: How many triples the last good version holds.
            description: What the operator found and did.
            default:
              observedGeneration: -1
