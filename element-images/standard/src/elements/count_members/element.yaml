apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: count-members}
spec:
  title: Count members
  description: >-
    Counts the members of a fleet by the latest value of a field, such as vehicles by zone or machines by state.
  category: aggregate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: by, type: scalar, description: The field that says where a member counts. With a null it counts nowhere.}
        - name: member
          description: The fields that tell members apart; the stream's key unless stated.
          many: true
          optional: true
          defaultsToKey: true
  parameters:
    - {name: window, type: duration, positive: true, description: How long a member counts after its latest event.}
  state: {}
  outputs:
    - name: out
      description: A value and its number of members, whenever a member comes to it or leaves it.
      strategy: fixed
      key: []
      fields:
        - {name: "{by}", like: by, optional: false}
        - {name: time, type: timestamp}
        - {name: count, type: integer}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
