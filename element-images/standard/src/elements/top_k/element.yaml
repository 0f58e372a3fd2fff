apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: top-k}
spec:
  title: Top k
  description: >-
    Ranks groups by how many events they had in a sliding window. Of equal counts, the group whose last event came
    later leads.
  category: aggregate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - name: groupBy
          description: The fields that pick a group; the stream's key unless stated.
          many: true
          optional: true
          defaultsToKey: true
  parameters:
    - {name: k, type: integer, min: 1, max: 10000, keepsState: true, description: How many groups to list.}
    - {name: window, type: window, positive: true, description: "How far back it reaches: a duration, or `10 events`."}
  state: {}
  outputs:
    - name: out
      description: The ranking, after each event that changes which groups lead or their order.
      strategy: fixed
      emits: atMostOne
      key: []
      fields:
        - {name: time, type: timestamp}
        - name: ranking
          type: list
          items:
            type: object
            fields:
              - {name: "{groupBy}", forEach: [groupBy], like: groupBy}
              - {name: count, type: integer}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
