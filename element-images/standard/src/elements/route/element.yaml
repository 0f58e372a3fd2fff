apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: route}
spec:
  title: Route
  description: >-
    Sends each event to a port of its own choosing, by conditions in CEL. A step reads a route as `STEP.NAME`.
  category: split
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: in}
  parameters:
    - name: routes
      description: The routes, in the order in which they are tried.
      type: record
      many: true
      members:
        - {name: name, type: string, unique: true, description: The name of its port.}
        - {name: when, type: expression, gives: boolean, description: What an event must meet.}
    - name: match
      oneOf: [first, all]
      default: first
      description: Whether an event takes the first route that it meets, or all of them.
  outputs:
    - {name: "{routes.name}", forEach: routes, strategy: keep, emits: atMostOne, description: The events of a route.}
    - {name: unmatched, strategy: keep, emits: atMostOne, description: The events that take no route.}
  optimiser: {deterministic: true, independent: events}
  groundings: {protocols: [kafka], formats: [any]}
