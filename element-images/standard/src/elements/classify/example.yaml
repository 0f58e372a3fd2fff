about: A pump runs hot above 176 °F, and runs dry if it is hot and moves no water. Either is a fault.
knowledge:
  prefixes: {plant: "https://example.org/plant#"}
  turtle: |
    plant:Hot rdfs:subClassOf plant:Fault ; owl:equivalentClass [
      owl:onProperty plant:temperature ;
      owl:someValuesFrom [owl:onDatatype xsd:double ; owl:withRestrictions ([xsd:minExclusive "176 °F"])]] .
    plant:Dry owl:equivalentClass [
      owl:intersectionOf (plant:Hot [owl:onProperty plant:flow ; owl:hasValue "0 L/min"])] .
streams:
  pumps:
    fields:
      - {name: heat, type: float, unit: Cel, means: "plant:temperature"}
      - {name: flow, type: float, unit: m3/h, means: "plant:flow"}
steps:
  - {name: readings, stream: pumps}
  - {name: typed, element: classify, with: {classes: "plant:Fault"}}
  - {name: alerts, element: log, where: 'isA("plant:Dry")'}
input:
  pumps: [{heat: 70, flow: 0}, {heat: 85, flow: 0}]
output:
  typed:
    - {heat: 70.0, flow: 0.0, types: []}
    - heat: 85.0
      flow: 0.0
      types: ["https://example.org/plant#Dry", "https://example.org/plant#Fault", "https://example.org/plant#Hot"]
