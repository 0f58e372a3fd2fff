{{- /* The operator makes those of the pipelines' pods. */ -}}
{{- if (.Values.networkPolicies).enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "penstock.fullname" . }}-operator
  namespace: {{ .Release.Namespace }}
  labels: {{- include "penstock.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "penstock.selectorLabels" . | nindent 6 }}
      app.kubernetes.io/component: operator
  policyTypes: [Ingress]
  ingress:
    # No selector can name the API server.
    - ports: [{port: webhook}]
    {{- with .Values.networkPolicies.metricsReaders }}
    - ports: [{port: http}]
      from:
        - namespaceSelector: {{ include "penstock.namespaceSelector" . }}
    {{- end }}
{{- if not .Values.kafka.bootstrapServers }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "penstock.kafkaName" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "penstock.kafkaLabels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "penstock.kafkaSelector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: kafka}]
      from:
        - podSelector:
            matchLabels: {{- include "penstock.selectorLabels" . | nindent 14 }}
            matchExpressions: [{key: app.kubernetes.io/component, operator: NotIn, values: [console]}]
        - podSelector: {matchLabels: {app.kubernetes.io/managed-by: penstock}}
          namespaceSelector: {{ include "penstock.namespaceSelector" .Values.namespaces }}
        {{- with .Values.networkPolicies.kafkaClients }}
        - namespaceSelector: {{ include "penstock.namespaceSelector" . }}
        {{- end }}
    {{- if .Values.kafka.external.host }}
    - ports: [{port: 9094}]
    {{- end }}
{{- end }}
{{- end }}
