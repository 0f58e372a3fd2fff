{{/* With --reuse-values, an upgrade has only the values of the older chart: no template may rely on a newer one. */}}

{{/* Short enough for a suffix, and for the revision that a StatefulSet adds to its pods' labels. */}}
{{- define "penstock.fullname" -}}
{{- ternary .Release.Name (printf "%s-penstock" .Release.Name) (contains "penstock" .Release.Name) | trunc 40 | trimSuffix "-" }}
{{- end }}

{{- define "penstock.selectorLabels" -}}
app.kubernetes.io/name: penstock
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "penstock.labels" -}}
{{ include "penstock.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* Takes a list: the chart's context, and the image's short name. */}}
{{- define "penstock.image" -}}
{{- $ := first . }}
{{- trimSuffix "/" $.Values.image.registry }}/penstock-{{ last . }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}
{{- end }}

{{- define "penstock.operatorImage" }}{{ include "penstock.image" (list . "operator") }}{{ end }}

{{- define "penstock.standardImage" }}{{ include "penstock.image" (list . "standard") }}{{ end }}

{{- define "penstock.imagePullSecrets" -}}
{{- with .Values.image.pullSecrets -}}
imagePullSecrets:
{{- range . }}
  - name: {{ quote . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "penstock.podSecurityContext" -}}
runAsNonRoot: true
runAsUser: 65532
runAsGroup: 65532
fsGroup: 65532
fsGroupChangePolicy: OnRootMismatch
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "penstock.containerSecurityContext" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{- define "penstock.kafkaName" }}{{ include "penstock.fullname" . }}-kafka{{ end }}

{{- define "penstock.kafkaBootstrap" -}}
{{- .Values.kafka.bootstrapServers | default (printf "%s.%s.svc:9092" (include "penstock.kafkaName" .) .Release.Namespace) }}
{{- end }}

{{- define "penstock.catalogName" }}{{ include "penstock.fullname" . }}-catalog{{ end }}

{{- define "penstock.catalogChecksum" }}{{ .Files.Get "files/catalog.yaml" | sha256sum }}{{ end }}

{{- define "penstock.viewingRules" -}}
- apiGroups: [penstock.dev]
  resources: [pipelines, eventstreams, pipelineelements, knowledgegraphs, brokers]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [pods, events]
  verbs: [get, list, watch]
{{- end }}

{{/* Takes a list of names. An empty one selects every namespace. */}}
{{- define "penstock.namespaceSelector" -}}
{ {{- with . }}matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}]{{ end -}} }
{{- end }}

{{- define "penstock.leftBehindName" }}{{ include "penstock.fullname" . }}-read-me-after-uninstall{{ end }}
