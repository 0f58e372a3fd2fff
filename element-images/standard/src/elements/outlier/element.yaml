apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: outlier}
spec:
  title: Outlier
  description: >-
    Finds values that are far from their moving baseline: the mean of the earlier values in a sliding window. An
    outlier joins the baseline like any value, so a lasting change of level soon stops being one.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: number, description: The number to watch.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: window, type: window, positive: true, description: "How far back the baseline reaches: a duration, or `60 events`."}
    - {name: deviations, type: float, positive: true, default: 3, keepsState: true, description: An outlier is more than this many standard deviations away.}
    - name: tolerance
      description: "A value this close to the baseline is never an outlier: a difference, or a share such as `2 %`."
      type: float
      unitOf: field
      difference: true
      relative: true
      min: 0
      optional: true
      keepsState: true
    - {name: warmUp, type: integer, min: 2, default: 10, keepsState: true, description: "The values that a baseline needs, unless its window holds fewer when full."}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: Each outlier, with the baseline's mean and standard deviation.
      strategy: append
      emits: atMostOne
      fields:
        - {name: "{field}_baseline", like: field, keeps: [meaning, unit], type: float}
        - {name: "{field}_spread", like: field, keeps: [unit], type: float, difference: true}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The other events.}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
