{{- if (.Values.console).enabled }}
{{- $name := include "penstock.consoleName" . }}
{{- $console := .Values.console }}
{{- $oidc := $console.oidc | default dict }}
{{- $url := include "penstock.consoleUrl" . }}
{{- if and $oidc.issuer (not (and $url $oidc.clientId)) }}
{{- fail "console.oidc.issuer needs console.oidc.clientId, and console.url or console.ingress.host" }}
{{- end }}
{{- if and (eq (toString $console.tokenLogin) "false") (not $oidc.issuer) }}
{{- fail "without console.tokenLogin nobody could log in: set console.oidc.issuer" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "penstock.consoleLabels" . | nindent 4 }}
spec:
  # Logins are kept in its memory.
  replicas: 1
  selector:
    matchLabels: {{- include "penstock.consoleSelector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "penstock.consoleLabels" . | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      securityContext: {{- include "penstock.podSecurityContext" . | nindent 8 }}
      {{- with include "penstock.imagePullSecrets" . }}{{ nindent 6 . }}{{ end }}
      containers:
        - name: console
          image: {{ include "penstock.image" (list . "console") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - console
            - --in-cluster
            - --port=8080
            {{- with $url }}
            - {{ printf "--url=%s" . | quote }}
            {{- end }}
            {{- with $console.clusterName }}
            - {{ printf "--cluster-name=%s" . | quote }}
            {{- end }}
            {{- range concat ($console.offerNamespaces | default list) (.Values.namespaces | default list) | uniq }}
            - --offer-namespace={{ . }}
            {{- end }}
            {{- with $console.sessionLifetime }}
            - --session-lifetime={{ . }}
            {{- end }}
            {{- if include "penstock.consoleServesWatchers" . }}
            - --watchers
            {{- end }}
            {{- range $console.importFrom }}
            - {{ printf "--import-from=%s" . | quote }}
            {{- end }}
            {{- if $oidc.issuer }}
            - {{ printf "--oidc-issuer=%s" $oidc.issuer | quote }}
            - {{ printf "--oidc-client-id=%s" $oidc.clientId | quote }}
            {{- if hasKey $oidc "scopes" }}
            - {{ printf "--oidc-scopes=%s" (join "," $oidc.scopes) | quote }}
            {{- end }}
            {{- if $oidc.secret }}
            - --oidc-client-secret-file=/etc/oidc/clientSecret
            {{- end }}
            {{- if eq (toString $console.tokenLogin) "false" }}
            - --no-token-login
            {{- end }}
            {{- end }}
          {{- if $console.authorities }}
          env:
            - {name: SSL_CERT_DIR, value: "/etc/ssl/certs:/etc/authorities"}
          {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 5
          {{- $usual := dict "requests" (dict "cpu" "50m" "memory" "128Mi") "limits" (dict "memory" "1536Mi") }}
          resources: {{- $console.resources | default $usual | toYaml | nindent 12 }}
          securityContext: {{- include "penstock.containerSecurityContext" . | nindent 12 }}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            {{- if $oidc.secret }}
            - {name: oidc, mountPath: /etc/oidc, readOnly: true}
            {{- end }}
            {{- if $console.authorities }}
            - {name: authorities, mountPath: /etc/authorities, readOnly: true}
            {{- end }}
      volumes:
        - name: scratch
          emptyDir: {sizeLimit: 256Mi}
        {{- with $oidc.secret }}
        - name: oidc
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- with $console.authorities }}
        - name: authorities
          configMap: {name: {{ quote . }}}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "penstock.consoleLabels" . | nindent 4 }}
spec:
  selector: {{- include "penstock.consoleSelector" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
{{- with $console.ingress }}
{{- if .host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace }}
  labels: {{- include "penstock.consoleLabels" $ | nindent 4 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  # Tokens travel this way, so never in plain text.
  tls:
    - hosts: [{{ quote .host }}]
      {{- with .tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: {service: {name: {{ $name }}, port: {name: http}}}
{{- end }}
{{- end }}
{{- if (.Values.networkPolicies).enabled }}
{{- if and ($console.ingress).host (not .Values.networkPolicies.consoleClients) }}
{{- fail "no request would reach the console: put your ingress controller's namespace in networkPolicies.consoleClients" }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "penstock.consoleLabels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "penstock.consoleSelector" . | nindent 6 }}
  policyTypes: [Ingress]
  {{- with .Values.networkPolicies.consoleClients }}
  ingress:
    - ports: [{port: http}]
      from:
        - namespaceSelector: {{ include "penstock.namespaceSelector" . }}
  {{- end }}
{{- end }}
{{- end }}
