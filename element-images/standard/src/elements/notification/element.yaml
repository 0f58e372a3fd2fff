apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: notification}
spec:
  title: Notification
  description: >-
    Puts a message for each event in the console's inbox, exactly once. Title and text are plain text, whose values
    show their units. The inbox holds the step's newest messages.
  category: sink
  role: sink
  image: penstock-standard
  contract: native
  delivery: exactlyOnce
  inputs:
    - name: in
      fields:
        - name: key
          description: The fields that the title names, unless it is stated; the stream's key unless stated.
          many: true
          optional: true
          defaultsToKey: true
  parameters:
    - name: title
      description: The first line, of at most 150 characters; unless stated, the step's name and the key.
      type: template
      placeholders: readable
      optional: true
      keepsState: true
    - name: text
      description: The message, of at most 3,000 characters; unless stated, every field with its unit.
      type: template
      placeholders: readable
      optional: true
      keepsState: true
    - {name: severity, oneOf: [info, warning, critical], default: warning, keepsState: true, description: How urgent it is.}
    - name: keep
      description: How many messages it holds. Beyond that, the oldest make way.
      type: integer
      min: 1
      max: 5000
      default: 1000
      keepsState: true
  state: {anyFields: true}
  groundings: {protocols: [kafka], formats: [any]}
