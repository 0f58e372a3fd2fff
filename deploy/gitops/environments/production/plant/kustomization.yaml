apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: plant
resources:
  - ../../../base/plant
  - limits.yaml
