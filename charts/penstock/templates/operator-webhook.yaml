{{- if .Values.operator.webhook.enabled }}
{{- $name := printf "%s-webhook" (include "penstock.fullname" .) -}}
# The operator fills in the certificate, and renews it. It also gives the webhook its CA and its secret path.
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "penstock.labels" . | nindent 4 }}
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "penstock.labels" . | nindent 4 }}
spec:
  selector: {{- include "penstock.selectorLabels" . | nindent 4 }}
    app.kubernetes.io/component: operator
  ports:
    - {name: https, port: 443, targetPort: webhook}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels: {{- include "penstock.labels" . | nindent 4 }}
webhooks:
  - name: planner.penstock.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    # The operator checks everything again, so its absence need block nobody.
    failurePolicy: Ignore
    timeoutSeconds: 10
    clientConfig:
      service:
        name: {{ $name }}
        namespace: {{ .Release.Namespace }}
    rules:
      - apiGroups: [penstock.dev]
        apiVersions: [v1alpha1]
        operations: [CREATE, UPDATE]
        resources: [pipelines, eventstreams, pipelineelements, clusterpipelineelements, knowledgegraphs, brokers]
      # Only to name the pipelines that use them.
      - apiGroups: [penstock.dev]
        apiVersions: [v1alpha1]
        operations: [DELETE]
        resources: [pipelineelements, clusterpipelineelements]
    {{- with .Values.namespaces }}
    namespaceSelector: {{ include "penstock.namespaceSelector" . }}
    {{- end }}
    matchConditions:
      # In an upgrade, the old version must not judge the catalog of the new.
      - name: not-the-operator
        expression: request.userInfo.username != 'system:serviceaccount:{{ .Release.Namespace }}:{{ include "penstock.fullname" . }}-operator'
{{- end }}
