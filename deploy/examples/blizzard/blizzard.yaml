# Weather stations publish SOSA observations, one for each property, in whatever units they like. A blizzard is three
# hours in which it freezes, snows, blows at 35 mph on average, and one cannot see a quarter of a mile.
apiVersion: penstock.dev/v1alpha1
kind: KnowledgeGraph
metadata: {name: weather}
spec:
  prefixes: {wx: "https://example.org/weather#"}
  turtle: |
    wx:locatedIn a owl:TransitiveProperty .
    wx:fargo wx:locatedIn wx:cassCounty .
    wx:cassCounty wx:locatedIn wx:northDakota .
    wx:oulu wx:locatedIn wx:finland .
    wx:northDakota a wx:WarningArea ; rdfs:label "North Dakota" .
    wx:finland a wx:WarningArea ; rdfs:label "Finland" .

    wx:Snow rdfs:subClassOf wx:Precipitation .
    wx:BlowingSnow rdfs:subClassOf wx:Snow .
    wx:snowfall a wx:Snow .
    wx:snowDrift a wx:BlowingSnow .
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: weather-observations}
spec:
  eventType: sosa:Observation
  key: [station]
  fields:
    - {name: station, type: string, means: "sosa:hasFeatureOfInterest"}
    - {name: time, type: timestamp, means: "sosa:resultTime"}
    - {name: property, type: string, means: "sosa:observedProperty"}
    - name: result
      type: object
      means: sosa:hasResult
      fields:
        - {name: value, type: float, means: "qudt:numericValue"}
        - {name: unit, type: string, means: "qudt:hasUnit"}
  grounding: {topic: weather.observations, format: json}    # or turtle, or jsonld
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: blizzard}
spec:
  steps:
    - {name: observations, stream: weather-observations}
    - name: blizzards
      element: sparql-agent
      with:
        filter: |
          ?observation a sosa:Observation ; sosa:hasFeatureOfInterest/wx:locatedIn [ a wx:WarningArea ]
        window: 3h
        matcher: |
          SELECT ?station ?wind ?visibility WHERE {
            { SELECT ?station (AVG(?speed) AS ?wind) WHERE {
                [] sosa:hasFeatureOfInterest ?station ; sosa:observedProperty wx:windSpeed ; sosa:hasResult ?speed
              } GROUP BY ?station HAVING(COUNT(*) >= 3) }
            { SELECT (MAX(?range) AS ?visibility) WHERE { [] sosa:observedProperty wx:visibility ; sosa:hasResult ?range } }
            FILTER(?wind >= "35 mph" && ?visibility < "0.25 mi")
            FILTER EXISTS { [] sosa:observedProperty [ a wx:Snow ] ; sosa:hasResult ?depth FILTER(?depth > 0) }
            FILTER NOT EXISTS { [] sosa:observedProperty wx:airTemperature ; sosa:hasResult ?air FILTER(?air > "0 °C") }
          }
        deriver: |
          CONSTRUCT {
            [] a wx:Blizzard ; sosa:resultTime ?now ; wx:area ?area ; wx:meanWind ?wind ; wx:bestVisibility ?visibility
          } WHERE {
            ?station wx:locatedIn [ a wx:WarningArea ; rdfs:label ?area ]
            BIND(NOW() AS ?now)
          }
        outputs:
          - eventType: wx:Blizzard
            fields:
              - {name: time, type: timestamp, means: "sosa:resultTime"}
              - {name: area, type: string, means: "wx:area"}
              - {name: wind, type: float, means: "wx:meanWind", unit: km/h}
              - {name: visibility, type: float, means: "wx:bestVisibility", unit: m}
    - {name: warnings, element: kafka-publisher, with: {topic: weather.blizzards}}
