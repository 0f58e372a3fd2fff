apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: penstock, namespace: flux-system}
spec:
  url: https://git.example/team/penstock.git
  ref: {tag: v0.4.0}
  interval: 1h
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: penstock, namespace: flux-system}
spec:
  releaseName: penstock
  targetNamespace: penstock-system
  storageNamespace: penstock-system
  install: {createNamespace: true}
  interval: 1h
  chart:
    spec:
      chart: ./charts/penstock
      sourceRef: {kind: GitRepository, name: penstock}
  values:
    image: {registry: registry.example/team}
