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

{{/* On unless it is switched off, also under an older chart's values. */}}
{{- define "penstock.consoleServesWatchers" }}{{ if ne (toString .Values.console.watchers) "false" }}yes{{ end }}{{ end }}
