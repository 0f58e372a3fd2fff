apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: rank}
spec:
  title: Rank
  description: >-
    Ranks groups by the latest value of a field. Of equal values, the group that sorts first leads.
  category: aggregate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: number, description: The number that ranks. A null takes the group out of the ranking.}
        - name: groupBy
          description: The fields that pick a group; the stream's key unless stated.
          many: true
          optional: true
          defaultsToKey: true
        - {name: show, many: true, optional: true, description: More fields of each group's latest event to list.}
  parameters:
    - {name: k, type: integer, min: 1, max: 1000, keepsState: true, description: How many groups to list.}
    - {name: order, oneOf: [highest, lowest], default: highest, description: Which values lead.}
    - {name: window, type: duration, positive: true, description: How long a value counts if no newer one comes.}
  state: {}
  outputs:
    - name: out
      description: The ranking, once for each instant at which anything in it changes.
      strategy: fixed
      key: []
      fields:
        - {name: time, type: timestamp}
        - name: ranking
          type: list
          items:
            type: object
            fields:
              - {name: "{groupBy}", forEach: [groupBy], like: groupBy}
              - {name: "{field}", like: field, optional: false}
              - {name: "{show}", forEach: [show], like: show}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
