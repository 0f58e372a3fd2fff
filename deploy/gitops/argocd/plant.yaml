# A commit can do no more than an author can.
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: plant, namespace: argocd}
spec:
  sourceRepos: ["https://git.example/team/pipelines.git"]
  destinations: [{server: "https://kubernetes.default.svc", namespace: plant}]
  namespaceResourceWhitelist:
    - {group: penstock.dev, kind: Pipeline}
    - {group: penstock.dev, kind: EventStream}
    - {group: penstock.dev, kind: KnowledgeGraph}
    - {group: penstock.dev, kind: Broker}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: plant, namespace: argocd}
spec:
  project: plant
  source:
    repoURL: https://git.example/team/pipelines.git
    targetRevision: main
    path: environments/production/plant
  destination: {server: "https://kubernetes.default.svc", namespace: plant}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [ServerSideApply=true]
    # Until the chart has brought the CRDs.
    retry: {limit: 10}
