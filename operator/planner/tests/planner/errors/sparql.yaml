syntax:
  steps:
    - {name: agent, element: sparql-agent, with: {filter: "?e field:v ?v FILTER(?v >> 3)"}}
    - {name: end, element: log}
service:
  steps:
    - {name: agent, element: sparql-agent, with: {filter: "SERVICE <urn:elsewhere> { ?s ?p ?o }"}}
    - {name: end, element: log}
bare-number:
  steps:
    - {name: agent, element: sparql-agent, with: {filter: "?e field:v ?v FILTER(?v > 80)"}}
    - {name: end, element: log}
unmatched:
  steps:
    - {name: agent, element: sparql-agent, with: {filter: "?e ex:colour ?colour"}}
    - {name: end, element: log}
unfilled:
  steps:
    - name: agent
      element: sparql-agent
      with:
        deriver: "CONSTRUCT { [] a ex:Alarm }"
        outputs: [{eventType: "ex:Alarm", fields: [{name: heat, type: float, means: "ex:oil"}]}]
    - {name: end, element: log}
lifecycle:
  stream: {lifecycle: v2}
