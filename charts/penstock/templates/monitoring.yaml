{{- if (.Values.monitoring).enabled }}
{{- $name := include "penstock.fullname" . }}
{{- $labels := merge (include "penstock.labels" . | fromYaml) (.Values.monitoring.labels | default dict) }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}-operator
  namespace: {{ .Release.Namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "penstock.selectorLabels" . | nindent 6 }}
      app.kubernetes.io/component: operator
  endpoints:
    - port: http
      interval: {{ .Values.monitoring.interval | default "5s" }}
      # Its `namespace` label is that of the resource that it speaks of.
      honorLabels: true
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}-stages
  namespace: {{ .Release.Namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  {{- with .Values.namespaces }}
  namespaceSelector: {matchNames: {{ toJson . }}}
  {{- else }}
  namespaceSelector: {any: true}
  {{- end }}
  selector:
    matchExpressions:
      - {key: penstock.dev/stage, operator: Exists}
  # A stage may run anybody's image: it must not flood Prometheus, nor speak for the operator or another namespace.
  sampleLimit: 20000
  podMetricsEndpoints:
    {{- /* `exported` is the port of an element whose events are metrics. */}}
    {{- range list "http" "exported" }}
    - port: {{ . }}
      interval: {{ $.Values.monitoring.interval | default "5s" }}
      honorLabels: false
      relabelings:
        {{- range list "pipeline" "stream" "stage" }}
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_label_penstock_dev_{{ . }}], targetLabel: {{ . }}}
        {{- end }}
      metricRelabelings:
        - {action: drop, sourceLabels: [__name__], regex: {{ eq . "http" | ternary "penstock_operator_.*" "penstock_.*" }} }
    {{- end }}
---
{{- $rules := .Files.Get "monitoring/alerts.yaml" | fromYaml }}
{{- range $rules.groups }}
{{- range .rules }}
{{- $_ := set .annotations "runbook_url" (printf "%s#%s" ($.Values.monitoring.runbookUrl | default "docs/runbook.md") (lower .alert)) }}
{{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
spec: {{- toYaml $rules | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  namespace: {{ .Release.Namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
    # What Grafana's sidecar looks for.
    grafana_dashboard: "1"
data:
  penstock.json: | {{- .Files.Get "monitoring/dashboard.json" | trim | nindent 4 }}
{{- end }}
