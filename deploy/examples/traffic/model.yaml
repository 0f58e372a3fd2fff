# What traffic events are. The pipeline holds none of these rules, so changing one here changes what it detects.
apiVersion: penstock.dev/v1alpha1
kind: KnowledgeGraph
metadata: {name: traffic-model}
spec:
  prefixes: {road: "https://example.org/road#"}
  turtle: |
    # Sensors and emergency posts stand on sections.
    road:Section owl:disjointUnionOf (road:OpenRoad road:Tunnel) .
    road:section a owl:FunctionalProperty ; rdfs:range road:Section ; owl:inverseOf road:hasSite .

    # A sensor's reading. Its stream takes its fields from here.
    road:time rdfs:range xsd:dateTime .
    road:sensor rdfs:range xsd:string .
    road:speed qudt:hasUnit unit:KiloM-PER-HR ;
      rdfs:range [owl:onDatatype xsd:double ; owl:withRestrictions ([xsd:minInclusive 0] [xsd:maxInclusive 250])] .
    road:Reading rdfs:subClassOf
      [owl:onProperty road:time ; owl:cardinality 1] ,
      [owl:onProperty road:sensor ; owl:cardinality 1] ,
      [owl:onProperty road:speed ; owl:cardinality 1] .

    # A traffic event is a speed on a section. It is congestion below 40 km/h, and in a tunnel below 25 km/h.
    road:TrafficEvent owl:equivalentClass [owl:intersectionOf (
      [owl:onProperty road:section ; owl:someValuesFrom road:Section]
      [owl:onProperty road:speed ; owl:minCardinality 1])] .
    road:Slow owl:onDatatype xsd:double ; owl:withRestrictions ([xsd:maxExclusive "40 km/h"]) .
    road:Crawling owl:onDatatype xsd:double ; owl:withRestrictions ([xsd:maxExclusive "25 km/h"]) .
    road:Congestion rdfs:subClassOf road:TrafficEvent, road:Problem ;
      owl:equivalentClass [owl:unionOf (
        [owl:intersectionOf (
          [owl:onProperty road:section ; owl:someValuesFrom road:OpenRoad]
          [owl:onProperty road:speed ; owl:someValuesFrom road:Slow])]
        [owl:intersectionOf (
          [owl:onProperty road:section ; owl:someValuesFrom road:Tunnel]
          [owl:onProperty road:speed ; owl:someValuesFrom road:Crawling])])] .
    road:FreeFlow owl:equivalentClass [owl:intersectionOf (road:TrafficEvent [owl:complementOf road:Congestion])] .

    # What people report from the road.
    road:Accident rdfs:subClassOf road:Report, road:Problem .
    road:Collision rdfs:subClassOf road:Accident .
    road:Roadworks rdfs:subClassOf road:Report, road:Problem .
    road:Patrol rdfs:subClassOf road:Report ; owl:disjointWith road:Problem .
    [] a owl:AllDisjointClasses ; owl:members (road:Accident road:Roadworks) .

    road:ExplainedCongestion rdfs:subClassOf road:Problem .
---
apiVersion: penstock.dev/v1alpha1
kind: KnowledgeGraph
metadata: {name: traffic-sections}
spec:
  instances:
    - {id: "road:north", type: "road:OpenRoad", properties: {"road:hasSite": ["road:loop1", "road:loop2", "road:post1"]}}
    - {id: "road:hill", type: "road:Tunnel", properties: {"road:hasSite": ["road:loop3", "road:post2"]}}
    - {id: "road:south", type: "road:OpenRoad", properties: {"road:hasSite": ["road:loop4", "road:post3"]}}
    - {id: "road:loop1", properties: {"dc:identifier": L1}}
    - {id: "road:loop2", properties: {"dc:identifier": L2}}
    - {id: "road:loop3", properties: {"dc:identifier": L3}}
    - {id: "road:loop4", properties: {"dc:identifier": L4}}
    - {id: "road:post1", properties: {"dc:identifier": P1}}
    - {id: "road:post2", properties: {"dc:identifier": P2}}
    - {id: "road:post3", properties: {"dc:identifier": P3}}
