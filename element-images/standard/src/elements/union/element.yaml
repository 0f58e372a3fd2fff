apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: union}
spec:
  title: Union
  description: >-
    Makes one stream of several that have the same fields, in the order of their times. Units are converted to those
    of the first. A late event is not lost: it goes on at once, in no promised place among the others.
  category: merge
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      many: true
      fields:
        - name: groupBy
          many: true
          optional: true
          description: The fields by which its work is shared out; the streams' key unless stated.
  state: {groupBy: groupBy}
  outputs:
    - {name: out, strategy: keep, description: The events of all inputs.}
  optimiser: {deterministic: true, independent: events}
  groundings: {protocols: [kafka], formats: [any]}
