apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: penstock, namespace: argocd}
spec:
  project: default
  source:
    repoURL: https://git.example/team/penstock.git
    targetRevision: v0.4.0
    path: charts/penstock
    helm:
      valuesObject:
        image: {registry: registry.example/team}
  destination: {server: "https://kubernetes.default.svc", namespace: penstock-system}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    # Server-side, so that the certificate which the operator adds to its webhook stays the operator's.
    syncOptions: [CreateNamespace=true, ServerSideApply=true]
