about: A reading must name a known pump, and no pump gets hotter than 150 °C.
knowledge:
  prefixes: {plant: "https://example.org/plant#"}
  turtle: |
    plant:Reading rdfs:subClassOf [owl:onProperty plant:pump ; owl:cardinality 1] .
    plant:pump rdfs:range plant:Pump .
    plant:temperature rdfs:range [owl:onDatatype xsd:double ; owl:withRestrictions ([xsd:maxInclusive "150 °C"])] .
    plant:p1 a plant:Pump .
streams:
  pumps:
    eventType: plant:Reading
    fields:
      - {name: pump, type: string, optional: true, means: "plant:pump"}
      - {name: heat, type: float, unit: Cel, means: "plant:temperature"}
steps:
  - {name: readings, stream: pumps}
  - {name: checked, element: validate}
  - {name: faults, element: log, from: [checked.invalid]}
input:
  pumps: [{pump: p1, heat: 70}, {pump: p9, heat: 850.5}, {heat: 70}]
output:
  checked: [{pump: p1, heat: 70.0}]
  checked.invalid:
    - pump: p9
      heat: 850.5
      violations:
        - pump is "p9", but the plant:pump must be a known plant:Pump
        - heat is 850.5 °C, but the plant:temperature must be at most 150 °C
    - {pump: null, heat: 70.0, violations: ["pump is missing, but every plant:Reading must have some plant:pump"]}
