apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: plant
resources:
  - ../../../base/plant
  - limits.yaml
patches:
  - target: {kind: EventStream, name: pump}
    patch: |
      - {op: remove, path: /spec/grounding}
      - {op: add, path: /spec/adapter, value: {element: simulator}}
