apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: smoothing}
spec:
  steps:
    - {name: readings, stream: pump}
    - name: smooth
      element: moving-aggregate
      with: {fields: [oil], functions: [avg], window: 30s}
  exports: [{step: smooth, as: pump-smoothed}]
