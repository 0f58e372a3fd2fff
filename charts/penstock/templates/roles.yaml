{{- /* For people. None may write a status, which lists the topics that the operator deletes. */ -}}
{{- $name := include "penstock.fullname" . -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-viewer
  labels: {{- include "penstock.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  {{- include "penstock.viewingRules" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-author
  labels: {{- include "penstock.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  {{- include "penstock.viewingRules" . | nindent 2 }}
  - apiGroups: [penstock.dev]
    resources: [pipelines, eventstreams, knowledgegraphs, brokers]
    verbs: [create, update, patch, delete]
---
# To write an element is to run an image with the namespace's Kafka credentials, so no built-in role includes this.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-element-publisher
  labels: {{- include "penstock.labels" . | nindent 4 }}
rules:
  - apiGroups: [penstock.dev]
    resources: [pipelineelements, clusterpipelineelements]
    verbs: [get, list, watch, create, update, patch, delete]
---
# For the console's dashboards and live views. The API server has no such subresources: the console asks about them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-watcher
  labels: {{- include "penstock.labels" . | nindent 4 }}
rules:
  {{- include "penstock.viewingRules" . | nindent 2 }}
  - apiGroups: [penstock.dev]
    resources: [pipelines/events, eventstreams/events]
    verbs: [get]
---
# For the commands that show or send events. Apart from the author's, since it opens every pod of the namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-troubleshooter
  labels: {{- include "penstock.labels" . | nindent 4 }}
rules:
  {{- include "penstock.viewingRules" . | nindent 2 }}
  - apiGroups: [""]
    resources: [pods/log, pods/proxy]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [get, create]
---
# A binding in a namespace does not reach the cluster's elements, which every author needs to see.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-catalog-reader
  labels: {{- include "penstock.labels" . | nindent 4 }}
rules:
  - apiGroups: [penstock.dev]
    resources: [clusterpipelineelements]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}-catalog-reader
  labels: {{- include "penstock.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name }}-catalog-reader
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
