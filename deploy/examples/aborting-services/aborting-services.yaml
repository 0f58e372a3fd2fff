# Reports a pipeline of this namespace whose pods abort too often in ten minutes. How often is too often, and whose
# pipeline it is, are knowledge.
apiVersion: penstock.dev/v1alpha1
kind: KnowledgeGraph
metadata: {name: services}
spec:
  prefixes: {ops: "https://example.org/operations#"}
  instances:
    - id: ops:billing
      type: ops:Service
      properties: {"ops:pipeline": billing, "ops:toleratedAborts": 1, "ops:owner": Accounts}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: operator-events}
spec:
  lifecycle: v1
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: aborting-services}
spec:
  steps:
    - {name: events, stream: operator-events}
    - name: unstable
      element: sparql-agent
      with:
        filter: "[] a epa:RunAborted"
        window: 10m
        matcher: |
          SELECT ?owner ?aborts WHERE {
            { SELECT ?name (COUNT(?run) AS ?aborts) WHERE { ?run epa:resourceName ?name } GROUP BY ?name }
            OPTIONAL { [] ops:pipeline ?name ; ops:toleratedAborts ?tolerated ; ops:owner ?owner }
            FILTER(?aborts > COALESCE(?tolerated, 2))
          }
        deriver: |
          CONSTRUCT { [] a ops:UnstableService ; epa:eventTime ?now ; ops:aborts ?aborts ; ops:owner ?owner }
          WHERE { BIND(NOW() AS ?now) }
        outputs:
          - eventType: ops:UnstableService
            fields:
              - {name: time, type: timestamp, means: "epa:eventTime"}
              - {name: aborts, type: integer, means: "ops:aborts"}
              - {name: owner, type: string, means: "ops:owner", optional: true}
    - {name: alerts, element: kafka-publisher, with: {topic: operations.unstable-services}}
