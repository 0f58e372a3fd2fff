# List this folder under `components` in the kustomization that installs Argo CD.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: argocd-cm
    behavior: merge
    options: {disableNameSuffixHash: true}
    files:
      - resource.customizations.health.penstock.dev_Broker=health.lua
      - resource.customizations.health.penstock.dev_ClusterPipelineElement=health.lua
      - resource.customizations.health.penstock.dev_EventStream=health.lua
      - resource.customizations.health.penstock.dev_KnowledgeGraph=health.lua
      - resource.customizations.health.penstock.dev_Pipeline=health.lua
      - resource.customizations.health.penstock.dev_PipelineElement=health.lua
