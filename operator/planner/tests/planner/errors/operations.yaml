standby keys:
  steps:
    - {name: a, stream: s, failover: {after: 1s}}
    - {name: b, stream: s, standby: [u, default/u, nope], failover: {after: 0s}}
    - {name: end, element: log, standby: any}
standby form:
  steps: [{name: a, stream: s, standby: u}, {name: end, element: log}]
standby fields:
  stream:
    fields:
      - {name: t, type: timestamp}
      - {name: load, type: integer}
      - {name: v, type: float, unit: Cel}
      - {name: site, type: string}
      - {name: oil, type: float, means: "ex:oil"}
      - {name: inlet, type: float, means: "so:height"}
      - {name: tags, type: list, items: {type: string}}
  other:
    fields:
      - {name: load, type: float}
      - {name: v, type: float, unit: bar}
      - {name: oil, type: float, means: "ex:Quay"}
      - {name: a, type: float, means: "so:height"}
      - {name: b, type: float, means: "so:height"}
      - {name: tags, type: list, items: {type: integer}}
  steps: [{name: a, stream: s, standby: [u]}, {name: end, element: log}]
standby key:
  stream: {key: [id]}
  steps: [{name: a, stream: s, standby: [u]}, {name: end, element: log}]
standby key order:
  stream: {key: [id, site]}
  other: {key: [site, id]}
  steps: [{name: a, stream: s, standby: [u]}, {name: end, element: log}]
standby never idle:
  other: {time: {idleAfter: never}}
  steps: [{name: a, stream: s, standby: [u]}, {name: b, stream: u, standby: [s]}, {name: end, element: log}]
standby too slow:
  stream: {quality: {frequency: 10 Hz}}
  other: {quality: {frequency: 1 Hz}}
  element: {inputs: [{name: in, quality: {frequency: {min: 5 Hz}}}]}
  steps: [{name: a, stream: s, standby: [u]}, {name: end, element: probe}]
any without observes:
  steps: [{name: a, stream: s, standby: any}, {name: end, element: log}]
any finds none:
  stream: {observes: "ex:pump"}
  other: {observes: "https://example.org/plant#pump", key: [id]}
  steps: [{name: a, stream: s, standby: any}, {name: end, element: log}]
placement:
  steps:
    - name: end
      element: log
      replicas: 3
      maxReplicas: 2
      resources: {requests: {cpu: 2, memory: 512m, example.org/gpu: 1}, limits: {cpu: 500m, memroy: 1Gi}}
      nodeSelector: {"a b": c}
      tolerations:
        - {key: "", operator: Exists}
        - {key: node-role.kubernetes.io/control-plane, operator: Exists}
        - {key: edge, operator: Exists, value: a, tolerationSeconds: 5}
placement conflicts:
  steps:
    - {name: a, element: bridge, nodeSelector: {pool: a}, resources: {limits: {memory: 1Gi}}}
    - {name: end, element: log, nodeSelector: {pool: b}, resources: {requests: {memory: 2Gi}}}
settings:
  pipeline: {topics: {retention: 5s, replication: 0}}
  steps: [{name: end, element: log}]
topic not granted:
  grants: {default: [s, u]}
  steps: [{name: end, element: kafka-publisher, with: {topic: payroll}}]
