# The chart's values on the local cluster, which shares a few cores with builds and tests.
kafka:
  javaOptions: -Xmx768m -XX:+UseSerialGC -XX:TieredStopAtLevel=1
  resources: {requests: {cpu: 10m}}
  config:
    group.min.session.timeout.ms: "1000"
    transaction.abort.timed.out.transaction.cleanup.interval.ms: "2000"
console:
  enabled: true
  watchers: true
  clusterName: Local cluster
  resources: {requests: {cpu: 10m}}
