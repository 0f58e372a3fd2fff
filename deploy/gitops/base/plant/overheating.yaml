# The limit is a fact, so an environment sets it without patching the list of steps.
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: overheating}
spec:
  steps:
    - {name: readings, stream: pump-smoothed}
    - name: hot
      element: numeric-filter
      with:
        field: oil_avg
        operator: ">"
        value: {knowledge: {instance: plant:pump1, property: plant:maxTemperature}}
    - {name: alerts, element: kafka-publisher, with: {topic: plant.alerts}}
