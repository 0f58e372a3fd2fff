apiVersion: penstock.dev/v1alpha1
kind: KnowledgeGraph
metadata: {name: vocabulary}
spec:
  prefixes: {plant: "https://example.org/plant#"}
  turtle: |
    plant:oilTemperature rdfs:subPropertyOf plant:temperature .
