{{- $name := printf "%s-operator" (include "penstock.fullname" .) -}}
{{- $webhook := printf "%s-webhook" (include "penstock.fullname" .) -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "penstock.labels" . | nindent 4 }}
---
# What belongs to no namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "penstock.labels" . | nindent 4 }}
rules:
  # The standard catalog.
  - apiGroups: [penstock.dev]
    resources: [clusterpipelineelements]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [penstock.dev]
    resources: [clusterpipelineelements/status]
    verbs: [patch]
  {{- if .Values.operator.webhook.enabled }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [{{ $webhook }}]
    verbs: [get, update]
  {{- end }}
---
# In each namespace that it serves.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-pipelines
  labels: {{- include "penstock.labels" . | nindent 4 }}
rules:
  - apiGroups: [penstock.dev]
    resources: [pipelineelements, knowledgegraphs, brokers]
    verbs: [get, list, watch]
  # Patched for the finalizer only.
  - apiGroups: [penstock.dev]
    resources: [pipelines]
    verbs: [get, list, watch, patch]
  # Exports.
  - apiGroups: [penstock.dev]
    resources: [eventstreams]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [penstock.dev]
    resources: [pipelines/status, eventstreams/status, pipelineelements/status, knowledgegraphs/status, brokers/status]
    verbs: [patch]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, patch, delete]
  # Also while they are switched off, to remove those that it made.
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list, watch, create, patch, delete]
  # For the elements that take connections.
  - apiGroups: [""]
    resources: [services]
    verbs: [get, list, watch, create, patch, delete]
  # For the elements that keep their state on a volume.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, create, patch, delete]
  # Invocation graphs, and the documents of KnowledgeGraphs.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, patch, delete]
  # A new annotation makes the kubelet refresh a pod's invocation graph at once.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
# In its own namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "penstock.labels" . | nindent 4 }}
rules:
  # A request to create cannot be limited to a name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $name }}]
    verbs: [get, patch]
  {{- if .Values.operator.webhook.enabled }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ $webhook }}]
    verbs: [get, update]
  {{- end }}

{{- $bindings := list (dict "kind" "ClusterRole" "role" $name) (dict "kind" "Role" "role" $name "in" .Release.Namespace) }}
{{- range .Values.namespaces | default (list "") }}
{{- $bindings = append $bindings (dict "kind" "ClusterRole" "role" (printf "%s-pipelines" $name) "in" .) }}
{{- end }}
{{- range $bindings }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if not .in }}Cluster{{ end }}RoleBinding
metadata:
  name: {{ .role }}
  {{- with .in }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "penstock.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ .kind }}
  name: {{ .role }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ $.Release.Namespace }}
{{- end }}
