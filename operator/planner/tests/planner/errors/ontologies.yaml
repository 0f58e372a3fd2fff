a misspelt class:
  steps: [{name: end, element: log, where: 'isA("ex:Acident")'}]
a class that nothing tells:
  steps: [{name: end, element: log, where: 'isA("ex:Accident")'}]
a number as the name of a thing:
  steps: [{name: end, element: log, where: 'v.isA("ex:Pump")'}]
nothing to classify by, and nothing to validate:
  steps:
    - {name: typed, element: classify}
    - {name: checked, element: validate, from: [src]}
    - {name: end, element: log}
a stream whose class has no properties:
  stream: {eventType: "ex:Accident", fields: []}
definitions that the fields do not fit:
  stream:
    eventType: ex:Reading
    fields: [{name: v, type: float, unit: Cel, means: "ex:oil"}]
  steps:
    - {name: wet, element: classify, with: {classes: "ex:Wet"}}
    - {name: pressed, element: classify, from: [src], with: {classes: "ex:Pressed"}}
    - {name: hot, element: classify, from: [src], with: {classes: "ex:Hot"}}
    - {name: never, element: classify, from: [src], with: {classes: "ex:Order"}}
    - {name: end, element: log}
  more:
    - apiVersion: penstock.dev/v1alpha1
      kind: KnowledgeGraph
      metadata: {name: model}
      spec:
        turtle: |
          ex:Wet owl:equivalentClass [owl:onProperty ex:rain ; owl:hasValue true] .
          ex:Pressed owl:equivalentClass [owl:onProperty ex:temperature ; owl:hasValue "3 bar"] .
          ex:Hot owl:equivalentClass [owl:onProperty ex:temperature ;
            owl:someValuesFrom [owl:onDatatype xsd:double ; owl:withRestrictions ([xsd:minExclusive 80])]] .
          ex:Order owl:disjointWith ex:Reading .
a model that contradicts itself:
  steps: [{name: end, element: log, where: 'isA("ex:Turbopump")'}]
  more:
    - apiVersion: penstock.dev/v1alpha1
      kind: KnowledgeGraph
      metadata: {name: model}
      spec:
        turtle: |
          [] a owl:AllDisjointClasses ; owl:members (ex:Pump ex:Turbine ex:Pipe) .
          ex:Turbopump rdfs:subClassOf ex:Pump, ex:Turbine . ex:SmallTurbopump rdfs:subClassOf ex:Turbopump .
          ex:Odd rdfs:subClassOf [owl:onProperty ex:part ; owl:minCardinality 2], [owl:onProperty ex:part ; owl:maxCardinality 1] .
          ex:drainsInto a owl:AsymmetricProperty ; rdfs:range ex:Pipe .
          ex:tank ex:drainsInto ex:pump . ex:pump ex:drainsInto ex:tank .
          ex:serial a owl:FunctionalProperty ; rdfs:range xsd:positiveInteger . ex:tank ex:serial 0, 7 .
axioms that are not reasoned with:
  more:
    - apiVersion: penstock.dev/v1alpha1
      kind: KnowledgeGraph
      metadata: {name: model}
      spec:
        turtle: |
          ex:a owl:sameAs ex:b . ex:uncle owl:propertyChainAxiom (ex:parent ex:brother) .
          ex:Pump owl:subClassOf ex:Machine ; rdfs:subClassOf [owl:onProperty ex:feeds ; owl:hasSelf true] .
