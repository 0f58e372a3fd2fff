image:
  # Where `make images push REGISTRY=...` put the images. The default is what the local cluster has loaded.
  registry: localhost
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets. A pipeline's pods look for them in their own namespace.
  pullSecrets: []

# The namespaces whose resources the operator serves, and outside which it has no rights. All if empty.
namespaces: []

operator:
  replicas: 1
  logLevel: info
  # How long an edit waits for the old stages to empty the topics that it drops.
  drainTimeout: 2m
  # How long a deletion waits for pods and Kafka before it leaves things behind.
  cleanupTimeout: 45s
  # How many pipelines restart at a time when an upgrade changes their pods.
  upgradeConcurrency: 3
  # Of the volumes on which elements such as Flink's keep their state. The cluster's default if empty.
  storageClassName: ""
  resources:
    requests: {cpu: 50m, memory: 64Mi}
  webhook:
    enabled: true

kafka:
  # An existing Kafka, as HOST:PORT[,HOST:PORT...]. If empty, the chart runs a single broker.
  bootstrapServers: ""
  # Of the topics that Penstock creates. The broker's default if 0. More than 1 needs an existing Kafka.
  replicationFactor: 0
  # How to connect to an existing Kafka. A pipeline's pods use the Secret penstock-kafka of their own namespace.
  security:
    tls: false
    # Mutual TLS.
    clientCertificate: false
    # SCRAM-SHA-256 or SCRAM-SHA-512.
    sasl: ""
    # The operator's own Secret, with the keys that apply: ca.crt, tls.crt, tls.key, username, password.
    secret: penstock-operator-kafka
  # For each namespace, the prefixes of the topics that its manifests may name. If empty, all may name any.
  topicGrants: {}

  # The rest is about the chart's own broker.
  storage:
    size: 10Gi
    # The cluster's default if empty.
    className: ""
  javaOptions: -Xmx512m
  resources:
    requests: {cpu: 250m, memory: 768Mi}
  # With a host, clients outside the cluster reach the broker at HOST:NODEPORT. There is no authentication.
  external:
    host: ""
    nodePort: 30092
  # Broker settings, over the chart's own.
  config: {}

console:
  enabled: false
  # Where browsers reach it. https://INGRESS.HOST if empty.
  url: ""
  # What its pages call this cluster.
  clusterName: ""
  # Offered, with `namespaces`, to users who have rights in them but may not list namespaces.
  offerNamespaces: []
  # How long a login lasts at most.
  sessionLifetime: 12h
  # Whether one can log in with a Kubernetes token.
  tokenLogin: true
  # For the role penstock-watcher, the console gets the right to forward ports in the namespaces that are served.
  # Unless this says otherwise, it does so only if `namespaces` lists them.
  # watchers: true
  # The beginnings of the URLs from which users may import elements. None if empty.
  importFrom: []
  # A ConfigMap of certificates in PEM, to trust beside the public authorities.
  authorities: ""
  oidc:
    # A provider that the API server trusts. Register URL/login/callback with it.
    issuer: ""
    clientId: ""
    # A Secret with the key clientSecret. A public client has none.
    secret: ""
    # Beside openid. Many providers renew a login only with offline_access.
    scopes: [email, profile]
  ingress:
    # With a host, the chart makes an Ingress.
    host: ""
    className: ""
    # The ingress controller's default certificate if empty.
    tlsSecret: ""
    annotations: {}
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 1536Mi}

flink:
  # Existing Flink clusters that a step may name as its `cluster`. Whoever may use one can run code on it.
  #   big: {url: "http://flink-rest.flink:8081", namespaces: [plant]}    # without `namespaces`, all may
  clusters: {}

monitoring:
  # Adds a ServiceMonitor, a PodMonitor, alert rules and a Grafana dashboard. Needs the Prometheus Operator's CRDs.
  enabled: false
  # On those four, for the selectors of your Prometheus.
  labels: {}
  interval: 5s
  # Where your copy of docs/runbook.md can be read. Each alert links to its section.
  runbookUrl: docs/runbook.md
  # With a URL, the operator judges health from this Prometheus, and does not read the pods' metrics itself.
  prometheusUrl: ""

networkPolicies:
  # Limits who can connect to the operator, the console, the chart's Kafka and the pipelines' pods.
  enabled: false
  # Namespaces whose pods may read metrics, such as that of your Prometheus.
  metricsReaders: []
  # Namespaces whose pods may connect to the chart's Kafka, to send events or read results.
  kafkaClients: []
  # Namespaces whose pods may connect to the console, such as that of your ingress controller.
  consoleClients: []
