apiVersion: penstock.dev/v1alpha1
kind: KnowledgeGraph
metadata: {name: limits}
spec:
  instances:
    - {id: plant:pump1, type: plant:Pump, properties: {plant:maxTemperature: 176 °F}}
