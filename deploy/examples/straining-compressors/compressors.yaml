# A compressor that runs hot for a minute while its line is low on pressure is straining against a leak.
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: compressor-readings}
spec:
  key: [compressor]
  fields:
    - {name: time, type: timestamp}
    - {name: compressor, type: string}
    - {name: line, type: string}
    - {name: oil, type: float, unit: Cel, optional: true}
  grounding: {protocol: kafka, format: json, topic: air.compressors}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: air-lines}
spec:
  key: [line]
  fields:
    - {name: time, type: timestamp}
    - {name: line, type: string}
    - {name: pressure, type: float, unit: bar}
  grounding: {protocol: kafka, format: json, topic: air.lines}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: straining-compressors}
spec:
  query: |
    WITH hot AS (
      SELECT compressor, line, window_end AS until, AVG(oil) AS oil, COUNT(*) AS readings
      FROM compressor-readings
      GROUP BY compressor, line, TUMBLE(1m)
      HAVING AVG(oil) > 176 °F
    )
    SELECT compressor, until, oil, readings, CONVERT(pressure, 'kPa') AS pressure
    FROM hot JOIN air-lines WITHIN 30s USING (line)
    WHERE pressure < 90 psi
  steps:
    - {name: alerts, element: kafka-publisher, with: {topic: air.straining}}
