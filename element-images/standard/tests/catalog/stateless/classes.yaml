- about: A null is of neither a class nor its complement, and a count goes by the values that are there.
  knowledge:
    prefixes: {x: "urn:x:"}
    turtle: |
      x:speed qudt:hasUnit unit:KiloM-PER-HR .
      x:Slow owl:equivalentClass [owl:onProperty x:speed ;
        owl:someValuesFrom [owl:onDatatype xsd:double ; owl:withRestrictions ([xsd:maxExclusive 36])]] .
      x:Brisk owl:complementOf x:Slow .
      x:Timed owl:equivalentClass [owl:onProperty x:speed ; owl:cardinality 1] .
  streams:
    s: {fields: [{name: v, type: float, unit: m/s, optional: true, means: "x:speed"}]}
  steps: [{name: s, stream: s}, {name: typed, element: classify}, {name: end, element: log}]
  input: {s: [{v: 9.9}, {v: 10}, {}]}
  output:
    typed:
      - {v: 9.9, types: ["urn:x:Slow", "urn:x:Timed"]}
      - {v: 10.0, types: ["urn:x:Brisk", "urn:x:Timed"]}
      - {v: null, types: []}

- about: Lists have a value for each item, and an object is a thing with properties of its own.
  knowledge:
    prefixes: {x: "urn:x:"}
    turtle: |
      x:Flat owl:equivalentClass [owl:onProperty x:state ; owl:someValuesFrom [owl:oneOf ("flat" "burst")]] .
      x:Stranded owl:equivalentClass [owl:onProperty x:wheel ; owl:minQualifiedCardinality 2 ; owl:onClass x:Flat] .
      x:Sound owl:equivalentClass [owl:onProperty x:wheel ; owl:allValuesFrom [owl:complementOf x:Flat]] .
  streams:
    s:
      fields:
        - {name: w, type: list, means: "x:wheel", items: {type: object, fields: [{name: s, type: string, means: "x:state"}]}}
  steps: [{name: s, stream: s}, {name: typed, element: classify}, {name: end, element: log}]
  input: {s: [{w: [{s: ok}]}, {w: [{s: flat}, {s: ok}]}, {w: [{s: flat}, {s: burst}]}]}
  output:
    typed:
      - {w: [{s: ok}], types: ["urn:x:Sound"]}
      - {w: [{s: flat}, {s: ok}], types: []}
      - {w: [{s: flat}, {s: burst}], types: ["urn:x:Stranded"]}

- about: A field names a thing, whose facts follow a transitive property. What is left of a disjoint union is its last class.
  knowledge:
    prefixes: {x: "urn:x:"}
    turtle: |
      x:partOf a owl:TransitiveProperty ; owl:inverseOf x:hasPart .
      x:boiler x:hasPart x:line . x:pump x:partOf x:line ; dc:identifier "P-1" . x:fan a x:Machine .
      x:Alarm owl:disjointUnionOf (x:Major x:Minor) .
      x:Major owl:equivalentClass [owl:intersectionOf (x:Alarm
        [owl:onProperty x:about ; owl:someValuesFrom [owl:onProperty x:partOf ; owl:hasValue x:boiler]])] .
  streams:
    s: {eventType: "x:Alarm", fields: [{name: id, type: string, means: "x:about"}]}
  steps:
    - {name: s, stream: s}
    - {name: typed, element: classify, with: {classes: ["x:Major", "x:Minor"]}}
    - {name: machines, element: filter, from: [s], with: {condition: 'id.isA("x:Machine") && !isA("x:Major")'}}
    - {name: end, element: log}
  input: {s: [{id: P-1}, {id: "x:line"}, {id: fan}]}
  output:
    typed:
      - {id: P-1, types: ["urn:x:Major"]}
      - {id: "x:line", types: ["urn:x:Major"]}
      - {id: fan, types: ["urn:x:Minor"]}
    machines: [{id: fan}]

- about: The classes that an event names combine, and bring their own constraints.
  knowledge:
    prefixes: {x: "urn:x:"}
    turtle: |
      x:Crash rdfs:subClassOf x:Accident .
      x:Accident owl:disjointWith x:Patrol ; rdfs:subClassOf [owl:onProperty x:plate ;
        owl:someValuesFrom [owl:onDatatype xsd:string ; owl:withRestrictions ([xsd:pattern "[A-Z]+"])]] .
      x:Emergency owl:intersectionOf (x:Accident x:Fire) .
  streams:
    s:
      fields:
        - {name: kinds, type: list, items: {type: string}, means: "rdf:type"}
        - {name: plate, type: string, optional: true, means: "x:plate"}
  steps:
    - {name: s, stream: s}
    - {name: checked, element: validate}
    - {name: urgent, element: filter, with: {condition: 'isA("x:Emergency")'}}
    - {name: end, element: log}
  input: {s: [{kinds: [Crash, "x:Fire"], plate: AB}, {kinds: [Patrol]}, {kinds: [Crash, Patrol], plate: AB1}]}
  output:
    urgent: [{kinds: [Crash, "x:Fire"], plate: AB}]
    checked.invalid:
      - kinds: [Crash, Patrol]
        plate: AB1
        violations:
          - plate is "AB1", but every x:Accident must have some x:plate that is of the form [A-Z]+
          - it is x:Accident and x:Patrol, but these classes are disjoint

- about: A thing that is not known to be a tunnel is an open road, and dates in a text have an order.
  knowledge:
    prefixes: {x: "urn:x:"}
    turtle: |
      x:Tunnel rdfs:subClassOf x:Section . x:hill a x:Tunnel . x:north a x:Section .
      x:Open owl:equivalentClass [owl:intersectionOf (x:Section [owl:complementOf x:Tunnel])] .
      x:Outdoors owl:equivalentClass [owl:onProperty x:on ; owl:someValuesFrom x:Open] .
      x:Recent owl:equivalentClass [owl:onProperty x:day ;
        owl:someValuesFrom [owl:onDatatype xsd:date ; owl:withRestrictions ([xsd:minInclusive "2024-06-01"^^xsd:date])]] .
  streams:
    s: {fields: [{name: at, type: string, means: "x:on"}, {name: day, type: string, means: "x:day"}]}
  steps: [{name: s, stream: s}, {name: typed, element: classify}, {name: end, element: log}]
  input: {s: [{at: north, day: "2024-05-31"}, {at: hill, day: "2024-06-01"}, {at: moon, day: soon}]}
  output:
    typed:
      - {at: north, day: "2024-05-31", types: ["urn:x:Outdoors"]}
      - {at: hill, day: "2024-06-01", types: ["urn:x:Recent"]}
      - {at: moon, day: soon, types: []}

- about: A value must fit its integer type, in the unit of its property.
  knowledge:
    prefixes: {x: "urn:x:"}
    turtle: |
      x:a rdfs:range xsd:unsignedByte . x:b rdfs:range xsd:short .
      x:c rdfs:range xsd:unsignedShort ; qudt:hasUnit unit:HectoPA .
      x:d rdfs:range [owl:onDatatype xsd:int ; owl:withRestrictions ([xsd:minInclusive 0] [xsd:maxInclusive 9])] .
  streams:
    s:
      fields:
        - {name: a, type: integer, means: "x:a"}
        - {name: b, type: float, unit: Cel, means: "x:b"}
        - {name: c, type: integer, unit: Pa, means: "x:c"}
        - {name: d, type: integer, means: "x:d"}
  steps: [{name: s, stream: s}, {name: checked, element: validate}, {name: end, element: log}]
  input: {s: [{a: 255, b: -32768.0, c: 101300, d: 9}, {a: 256, b: -32769.0, c: 6553600, d: 10}]}
  output:
    checked: [{a: 255, b: -32768.0, c: 101300, d: 9}]
    checked.invalid:
      - a: 256
        b: -32769.0
        c: 6553600
        d: 10
        violations:
          - a is 256, but the x:a must be an integer and at least 0 and at most 255
          - b is -32769 °C, but the x:b must be an integer and at least -32768 and at most 32767
          - c is 6553600 Pa, but the x:c must be an integer and at least 0 hPa and at most 65535 hPa
          - d is 10, but the x:d must be an integer and at least 0 and at most 9

- about: A class follows a transitive property beyond the thing that an event names.
  knowledge:
    prefixes: {x: "urn:x:"}
    turtle: |
      x:in a owl:TransitiveProperty . x:r1 x:in x:f1 ; x:near x:b1 . x:f1 x:in x:b1 . x:b1 a x:Building . x:r2 x:in x:yard .
      x:InB1 owl:equivalentClass [owl:onProperty x:in ; owl:hasValue x:b1] .
      x:Indoors owl:equivalentClass [owl:onProperty x:in ; owl:someValuesFrom x:Building] .
  streams: {s: {fields: [{name: at, type: string, means: "x:in"}]}}
  steps: [{name: s, stream: s}, {name: typed, element: classify, with: {classes: ["x:InB1", "x:Indoors"]}}, {name: end, element: log}]
  input: {s: [{at: r1}, {at: f1}, {at: b1}, {at: r2}]}
  output:
    typed:
      - {at: r1, types: ["urn:x:InB1", "urn:x:Indoors"]}
      - {at: f1, types: ["urn:x:InB1", "urn:x:Indoors"]}
      - {at: b1, types: ["urn:x:InB1", "urn:x:Indoors"]}
      - {at: r2, types: []}

- about: The objects in a list must meet the class that their property gives them, at any depth.
  knowledge:
    prefixes: {x: "urn:x:"}
    turtle: |
      x:Order rdfs:subClassOf [owl:onProperty x:line ; owl:allValuesFrom x:Line] .
      x:Line rdfs:subClassOf [owl:onProperty x:qty ; owl:minCardinality 1] .
      x:item rdfs:range x:Item . x:Item rdfs:subClassOf [owl:onProperty x:mass ; owl:allValuesFrom xsd:positiveInteger] .
  streams:
    s:
      eventType: x:Order
      fields:
        - name: lines
          type: list
          means: x:line
          items:
            type: object
            fields:
              - {name: qty, type: integer, optional: true, means: "x:qty"}
              - {name: item, type: object, optional: true, means: "x:item", fields: [{name: mass, type: integer, means: "x:mass"}]}
  steps: [{name: s, stream: s}, {name: checked, element: validate}, {name: end, element: log}]
  input: {s: [{lines: [{qty: 1, item: {mass: 1}}, {qty: 2}]}, {lines: [{qty: 1}, {}]}, {lines: [{qty: 1, item: {mass: 0}}]}]}
  output:
    checked: [{lines: [{qty: 1, item: {mass: 1}}, {qty: 2, item: null}]}]
    checked.invalid:
      - lines: [{qty: 1, item: null}, {qty: null, item: null}]
        violations: ["in lines, every x:Line must have some x:qty"]
      - lines: [{qty: 1, item: {mass: 0}}]
        violations: ["in lines, the x:mass of every x:Item must be an integer and at least 1"]

- about: What a property says of its holder is said of the object that has it, and not of the event.
  knowledge:
    prefixes: {x: "urn:x:"}
    turtle: |
      x:lat a owl:FunctionalProperty ; rdfs:domain x:Place ;
        rdfs:range [owl:onDatatype xsd:integer ; owl:withRestrictions ([xsd:maxInclusive 90])] .
      x:Place owl:disjointWith x:Trip .
  streams:
    s:
      eventType: x:Trip
      fields:
        - {name: a, type: object, means: "x:from", fields: [{name: lat, type: integer, means: "x:lat"}]}
        - {name: b, type: object, means: "x:to", fields: [{name: lat, type: integer, means: "x:lat"}]}
  steps: [{name: s, stream: s}, {name: checked, element: validate}, {name: end, element: log}]
  input: {s: [{a: {lat: 1}, b: {lat: 2}}, {a: {lat: 1}, b: {lat: 91}}]}
  output:
    checked: [{a: {lat: 1}, b: {lat: 2}}]
    checked.invalid:
      - {a: {lat: 1}, b: {lat: 91}, violations: ["b.lat is 91, but the x:lat must be an integer and at most 90"]}

- about: A rule follows a transitive property, and holds of an object whose own data give it the class.
  knowledge:
    prefixes: {x: "urn:x:"}
    turtle: |
      x:in a owl:TransitiveProperty . x:r1 x:in x:b1 . x:b1 a x:Building . x:speed rdfs:domain x:Reading .
      x:Reading rdfs:subClassOf [owl:onProperty x:speed ; owl:allValuesFrom xsd:positiveInteger] .
      x:Report rdfs:subClassOf [owl:onProperty x:in ; owl:someValuesFrom x:Building] .
  streams:
    s: &reports
      eventType: x:Report
      fields:
        - {name: at, type: string, means: "x:in"}
        - {name: a, type: object, means: "x:about", fields: [{name: speed, type: integer, means: "x:speed"}]}
    readings: {<<: *reports, eventType: "x:Reading"}
  steps:
    - {name: readings, stream: readings}
    - {name: once, element: validate}
    - {name: s, stream: s}
    - {name: checked, element: validate}
    - {name: end, element: log}
  input: {s: [{at: r1, a: {speed: 1}}, {at: r2, a: {speed: 0}}], readings: [{at: r2, a: {speed: 0}}]}
  output:
    checked: [{at: r1, a: {speed: 1}}]
    checked.invalid:
      - at: r2
        a: {speed: 0}
        violations:
          - &slow a.speed is 0, but the x:speed of every x:Reading must be an integer and at least 1
          - at is "r2", but every x:Report must have some x:in that is x:Building
    once.invalid: [{at: r2, a: {speed: 0}, violations: [*slow]}]

- about: A class that is defined by having a value takes it from any object, and so does the class above.
  knowledge:
    prefixes: {x: "urn:x:"}
    turtle: "x:Located owl:equivalentClass [owl:onProperty x:lat ; owl:minCardinality 1] ; rdfs:subClassOf x:Mappable ."
  streams:
    s: {fields: [{name: a, type: object, means: "x:from", fields: [{name: lat, type: integer, optional: true, means: "x:lat"}]}]}
  steps: [{name: s, stream: s}, {name: typed, element: classify}, {name: end, element: log}]
  input: {s: [{a: {lat: 1}}, {a: {}}]}
  output:
    typed: [{a: {lat: 1}, types: ["urn:x:Located", "urn:x:Mappable"]}, {a: {lat: null}, types: []}]
