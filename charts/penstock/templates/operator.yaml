{{- $name := printf "%s-operator" (include "penstock.fullname" .) -}}
{{- $security := .Values.kafka.security | default dict -}}
{{- $secured := or $security.tls $security.sasl -}}
{{- if and $security.clientCertificate (not $security.tls) }}
{{- fail "kafka.security.clientCertificate needs kafka.security.tls" }}
{{- end }}
{{- if eq ($security.secret | default "") "penstock-kafka" }}
{{- fail "kafka.security.secret must not be penstock-kafka: pipelines in the operator's namespace would get that Secret" }}
{{- end }}
{{- if and $secured (not .Values.kafka.bootstrapServers) }}
{{- fail "kafka.security is set, but the chart's Kafka speaks only plain text: set kafka.bootstrapServers to a secured Kafka" }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "penstock.labels" . | nindent 4 }}
    app.kubernetes.io/component: operator
spec:
  replicas: {{ .Values.operator.replicas }}
  selector:
    matchLabels: {{- include "penstock.selectorLabels" . | nindent 6 }}
      app.kubernetes.io/component: operator
  template:
    metadata:
      labels: {{- include "penstock.labels" . | nindent 8 }}
        app.kubernetes.io/component: operator
      annotations:
        penstock.dev/catalog-checksum: {{ include "penstock.catalogChecksum" . | quote }}
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      securityContext: {{- include "penstock.podSecurityContext" . | nindent 8 }}
      {{- with include "penstock.imagePullSecrets" . }}{{ nindent 6 . }}{{ end }}
      containers:
        - name: operator
          image: {{ include "penstock.operatorImage" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - {{ printf "--kafka=%s" (include "penstock.kafkaBootstrap" .) | quote }}
            {{- with .Values.kafka.replicationFactor }}
            - --replication-factor={{ . }}
            {{- end }}
            {{- if $security.tls }}
            - --kafka-tls
            {{- end }}
            {{- if $security.clientCertificate }}
            - --kafka-client-certificate
            {{- end }}
            {{- with $security.sasl }}
            - --kafka-sasl={{ . }}
            {{- end }}
            {{- if $secured }}
            - --kafka-credentials=/etc/kafka
            {{- end }}
            {{- range $namespace, $prefixes := .Values.kafka.topicGrants }}
            {{- range $prefixes }}
            - --topic-grant={{ $namespace }}={{ . }}
            {{- end }}
            {{- end }}
            {{- range .Values.namespaces }}
            - --watch-namespace={{ . }}
            {{- end }}
            {{- with (.Values.monitoring).prometheusUrl }}
            - {{ printf "--prometheus=%s" . | quote }}
            {{- end }}
            {{- if (.Values.networkPolicies).enabled }}
            - --network-policies
            {{- range .Values.networkPolicies.metricsReaders }}
            - --metrics-reader={{ . }}
            {{- end }}
            {{- end }}
            - {{ printf "--standard-image=%s" (include "penstock.standardImage" .) | quote }}
            - {{ printf "--connectors-image=%s" (include "penstock.image" (list . "connectors")) | quote }}
            - {{ printf "--own-secret=%s" ($security.secret | default "penstock-operator-kafka") | quote }}
            - --image-pull-policy={{ .Values.image.pullPolicy }}
            {{- range .Values.image.pullSecrets }}
            - {{ printf "--image-pull-secret=%s" . | quote }}
            {{- end }}
            {{- with .Values.operator.storageClassName }}
            - {{ printf "--storage-class=%s" . | quote }}
            {{- end }}
            {{- range $cluster, $it := (.Values.flink).clusters }}
            - {{ printf "--flink-cluster=%s=%s" $cluster $it.url | quote }}
            {{- range $it.namespaces }}
            - {{ printf "--flink-grant=%s=%s" $cluster . | quote }}
            {{- end }}
            {{- end }}
            - --catalog=/etc/penstock/catalog.yaml
            - --lease={{ $name }}
            - {{ printf "--drain-timeout=%s" .Values.operator.drainTimeout | quote }}
            - {{ printf "--cleanup-timeout=%s" .Values.operator.cleanupTimeout | quote }}
            {{- with .Values.operator.upgradeConcurrency }}
            - --upgrade-concurrency={{ . }}
            {{- end }}
            {{- if .Values.operator.webhook.enabled }}
            - --webhook={{ include "penstock.fullname" . }}-webhook
            {{- end }}
          env:
            - name: PENSTOCK_LOG
              value: {{ quote .Values.operator.logLevel }}
            - name: PENSTOCK_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: PENSTOCK_INSTANCE
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
          ports:
            - {name: http, containerPort: 8080}
            - {name: webhook, containerPort: 8443}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 5
          # Admission requests still arrive until every node has heard that this pod is ending.
          lifecycle:
            preStop: {sleep: {seconds: 2}}
          resources: {{- toYaml .Values.operator.resources | nindent 12 }}
          securityContext: {{- include "penstock.containerSecurityContext" . | nindent 12 }}
          volumeMounts:
            - {name: catalog, mountPath: /etc/penstock, readOnly: true}
            {{- if $secured }}
            - {name: kafka, mountPath: /etc/kafka, readOnly: true}
            {{- end }}
      volumes:
        {{- if $secured }}
        - name: kafka
          secret:
            secretName: {{ $security.secret | default "penstock-operator-kafka" | quote }}
            # TLS alone, with a public authority, needs no file.
            optional: {{ not (or $security.clientCertificate $security.sasl) }}
        {{- end }}
        - name: catalog
          configMap:
            name: {{ include "penstock.catalogName" . }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "penstock.labels" . | nindent 4 }}
    app.kubernetes.io/component: operator
spec:
  selector: {{- include "penstock.selectorLabels" . | nindent 4 }}
    app.kubernetes.io/component: operator
  ports:
    - {name: http, port: 8080, targetPort: http}
