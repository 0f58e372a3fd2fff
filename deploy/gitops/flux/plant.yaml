apiVersion: v1
kind: Namespace
metadata:
  name: plant
  labels: {pod-security.kubernetes.io/enforce: restricted}
  # Deleting it would delete every pipeline's state.
  annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}
---
# Flux applies the folder as this account, so a commit can do no more than an author can.
apiVersion: v1
kind: ServiceAccount
metadata: {name: flux, namespace: plant}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: flux, namespace: plant}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: penstock-author}
subjects: [{kind: ServiceAccount, name: flux, namespace: plant}]
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: pipelines, namespace: plant}
spec:
  url: https://git.example/team/pipelines.git
  ref: {branch: main}
  interval: 1m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: plant, namespace: plant}
spec:
  sourceRef: {kind: GitRepository, name: pipelines}
  path: ./environments/production/plant
  serviceAccountName: flux
  prune: true
  wait: true
  interval: 10m
  # Also until the chart has brought the CRDs.
  retryInterval: 30s
  timeout: 5m
  # Without this, Flux would wait for a suspended pipeline to become ready.
  healthCheckExprs:
    - apiVersion: penstock.dev/v1alpha1
      kind: Pipeline
      current: status.conditions.exists(c, c.type == 'Ready' && (c.status == 'True' || c.reason == 'Suspended'))
      failed: status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
