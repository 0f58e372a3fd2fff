{{- /* `helm uninstall` prints the name of what it keeps. A hook could say more, but could also block the uninstall. */ -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "penstock.leftBehindName" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "penstock.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
data:
  README: |
    Uninstalling Penstock deletes no data. It leaves:

    - the CRDs, the standard catalog and your resources: kubectl get penstock --all-namespaces
    - the pipelines' pods, which run on unattended: kubectl get deployments --all-namespaces --selector penstock.dev/stage
    {{- if .Values.kafka.bootstrapServers }}
    - their topics and consumer groups on {{ .Values.kafka.bootstrapServers }}, whose names start with "penstock."
    {{- else }}
    - the broker's volume, with all events and state: the claim data-{{ include "penstock.kafkaName" . }}-0.
      The broker itself is removed, so the pods wait.
    {{- end }}
    - this ConfigMap, and the Lease {{ include "penstock.fullname" . }}-operator

    Install the chart again under the same name, and the pipelines go on from where they were.

    A pipeline or stream that is deleted meanwhile stays, because only the operator removes its finalizer. To be rid of
    everything, install again, and then:

      kubectl delete pipelines.penstock.dev,eventstreams.penstock.dev --all --all-namespaces
      helm uninstall {{ .Release.Name }} --namespace {{ .Release.Namespace }}
      kubectl delete crds --selector app.kubernetes.io/name=penstock
      kubectl delete configmaps,persistentvolumeclaims --namespace {{ .Release.Namespace }} --selector app.kubernetes.io/name=penstock
      kubectl delete lease {{ include "penstock.fullname" . }}-operator --namespace {{ .Release.Namespace }}
