{{- define "penstock.consoleName" }}{{ include "penstock.fullname" . }}-console{{ end }}

{{- define "penstock.consoleSelector" -}}
{{ include "penstock.selectorLabels" . }}
app.kubernetes.io/component: console
{{- end }}

{{- define "penstock.consoleLabels" -}}
{{ include "penstock.labels" . }}
app.kubernetes.io/component: console
{{- end }}

{{- define "penstock.consoleUrl" -}}
{{- with .Values.console.url }}{{ . }}{{ else }}{{ with (.Values.console.ingress).host }}https://{{ . }}{{ end }}{{ end }}
{{- end }}

{{/* A right in every namespace, kube-system too, is given only when it is asked for. */}}
{{- define "penstock.consoleServesWatchers" }}
{{- if ternary .Values.console.watchers .Values.namespaces (hasKey .Values.console "watchers") }}yes{{ end }}
{{- end }}
