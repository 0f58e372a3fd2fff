apiVersion: penstock.dev/v1alpha1
kind: KnowledgeGraph
metadata: {name: plant}
spec:
  prefixes: {ex: "https://example.org/plant#"}
  turtle: |
    ex:airTemperature rdfs:subPropertyOf ex:temperature .
    ex:oilTemperature rdfs:subPropertyOf ex:temperature ; rdfs:label "lubricant heat" .
    ex:gearOilTemperature rdfs:subPropertyOf ex:oilTemperature .
    ex:FrostWarning rdfs:subClassOf ex:Warning .
    ex:pump1 ex:tag "P1" ; ex:maxPressure "6 bar" .
    ex:pump2 ex:tag "P2" ; ex:maxPressure "900 kPa" .
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: air}
spec:
  eventType: ex:AirReading
  fields:
    - {name: time, type: timestamp}
    - {name: t, type: float, means: ex:airTemperature, unit: "[degF]", quality: {accuracy: 0.9}}
  quality: {frequency: 1 /min}
  grounding: {topic: air}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: damp}
spec:
  fields: [{name: time, type: timestamp}, {name: rh, type: float, means: ex:humidity, unit: "%"}]
  grounding: {topic: damp}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: pumps}
spec:
  key: [pump]
  fields:
    - {name: pump, type: string, means: ex:tag}
    - {name: time, type: timestamp}
    - {name: oil, type: float, means: ex:oilTemperature, unit: Cel, quality: {accuracy: 2 K}}
    - {name: delivered, type: float, unit: m3}
    - {name: peaks, type: list, items: {type: float, means: ex:vibration, unit: mm/s}}
  quality: {frequency: 10 Hz}
  grounding: {topic: pumps}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: gauges}
spec:
  key: [unit]
  fields:
    - {name: unit, type: string, means: ex:tag}
    - {name: time, type: timestamp}
    - {name: p, type: float, means: ex:pressure, unit: bar}
  grounding: {topic: gauges}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: vans}
spec:
  key: [van]
  fields:
    - {name: van, type: string}
    - {name: time, type: timestamp}
    - {name: lat, type: float, means: geo:lat, unit: deg}
    - {name: lon, type: float, means: geo:long, unit: deg}
  grounding: {topic: vans}
---
apiVersion: penstock.dev/v1alpha1
kind: PipelineElement
metadata: {name: dew-point}
spec:
  role: processor
  image: registry.example/dew-point:1
  inputs:
    - name: in
      fields:
        - {name: temperature, type: float, means: ex:airTemperature, unit: Cel}
        - {name: humidity, type: float, means: ex:humidity, unit: "%"}
  outputs:
    - {name: out, strategy: append, emits: one, fields: [{name: dew, type: float, means: ex:dewPoint, unit: Cel}]}
---
apiVersion: penstock.dev/v1alpha1
kind: PipelineElement
metadata: {name: frost}
spec:
  role: processor
  image: registry.example/frost:1
  inputs: [{name: in, fields: [{name: dew, type: float, means: ex:dewPoint, unit: K}]}]
  parameters: [{name: margin, type: float, unit: K, difference: true, min: 2, description: How near to freezing counts.}]
  outputs:
    - {name: fine, strategy: keep}
    - {name: warnings, strategy: fixed, eventType: ex:FrostWarning, fields: [{name: risk, type: float, means: ex:frostRisk, unit: "%"}]}
---
apiVersion: penstock.dev/v1alpha1
kind: PipelineElement
metadata: {name: calibrate}
spec:
  role: processor
  image: registry.example/calibrate:1
  inputs: [{name: in, fields: [{name: raw, type: float, means: ex:oilTemperature}]}]
  outputs:
    - {name: out, strategy: append, emits: one, fields: [{name: "{raw}_true", like: raw, quality: {accuracy: 0.3 K}}]}
---
apiVersion: penstock.dev/v1alpha1
kind: PipelineElement
metadata: {name: wind-chill}
spec:
  role: processor
  image: registry.example/wind-chill:1
  inputs:
    - {name: air, fields: [{name: temperature, type: float, means: ex:airTemperature}]}
    - {name: wind, fields: [{name: wind, type: float, means: ex:windSpeed, unit: m/s}]}
  outputs: [{name: out, strategy: fixed, fields: [{name: felt, type: float, means: ex:windChill, unit: Cel}]}]
---
apiVersion: penstock.dev/v1alpha1
kind: PipelineElement
metadata: {name: gritter}
spec:
  role: sink
  image: registry.example/gritter:1
  inputs: [{name: in, eventType: ex:Warning, fields: [{name: risk, type: float, means: ex:frostRisk}]}]
