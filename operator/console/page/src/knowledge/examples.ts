export const EXAMPLES = [
  {
    label: "What the streams measure",
    query: `SELECT ?stream ?field ?meaning ?unit {
  ?s a epa:EventStream ; epa:name ?stream ; epa:hasSchema/epa:hasEventProperty+ ?f .
  ?f epa:runtimeName ?field .
  OPTIONAL { ?f epa:domainProperty ?meaning }
  OPTIONAL { ?f epa:unit ?unit }
}
ORDER BY ?stream ?field
`,
  },
  {
    label: "Which pipelines depend on which things",
    query: `# Directly, or through streams that other pipelines export.
SELECT DISTINCT ?thing ?pipeline {
  ?p a epa:Pipeline ; epa:name ?pipeline ;
    epa:readsStream/(^epa:produces/epa:readsStream)*/epa:observes ?thing
}
ORDER BY ?thing ?pipeline
`,
  },
  {
    label: "Streams that no pipeline reads",
    query: `SELECT ?stream {
  ?s a epa:EventStream ; epa:name ?stream .
  FILTER NOT EXISTS { ?reader epa:readsStream ?s }
}
ORDER BY ?stream
`,
  },
  {
    label: "How many instances each class has",
    query: `SELECT ?class (COUNT(?thing) AS ?instances) {
  ?thing a ?class .
  FILTER (isIRI(?thing) && !STRSTARTS(STR(?thing), "urn:penstock:") && !STRSTARTS(STR(?class), "http://www.w3.org/"))
}
GROUP BY ?class
ORDER BY DESC(?instances)
`,
  },
  {
    label: "Everything that has a position",
    query: `SELECT ?thing ?latitude ?longitude {
  ?thing geo:lat ?latitude ; geo:long ?longitude
}
`,
  },
] as const;
